#include "simulation/cores/launch.h"

#include "simulation/call.h"
#include "simulation/cores/device.h"
#include "simulation/faults.h"
#include "simulation/journal.h"

namespace shmemtest::model {
namespace {

struct Configuration {
    uint32_t blocks;
    void* stream;
};
thread_local Configuration configuration;

}  // namespace

void configure_launch(uint32_t blocks, void* stream) { configuration = {blocks, stream}; }

// Each kernel's host stub calls this (build/kernels.py).
extern "C" MODEL_API void shmemtest_enqueue_kernel(const char* name, uint8_t cube_cores,
                                                   uint8_t vector_cores, bool is_mix,
                                                   bool batch_mode, bool sets_ffts,
                                                   KernelEntry vector_entry, KernelEntry cube_entry,
                                                   const void* arguments, size_t bytes,
                                                   bool auto_sync) {
    const KernelType type{cube_cores, vector_cores, is_mix, batch_mode, sets_ffts, auto_sync};
    if (process.device < 0) {
        return report({rule::kNotInitialised,
                       format("kernel %s is launched with no device set", name),
                       "call aclInit and aclrtSetDevice first",
                       {}});
    }
    suffer_at_launch();
    HostCall call(kLaunchCall);
    const auto [blocks, handle] = configuration;
    Stream* stream = find_stream(handle);
    if (stream == nullptr || blocks == 0) {
        return call.fail(rule::kBadArgument,
                         format("kernel %s is launched %s", name,
                                stream ? "with 0 blocks" : "on a stream that does not exist"),
                         "pass at least one block and a live stream");
    }
    if (blocks > Launch::kMaxBlocks) {
        return call.fail(rule::kTooManyCores,
                         format("kernel %s is launched with %u blocks; the limit is %u", name,
                                blocks, Launch::kMaxBlocks),
                         "launch fewer blocks, and give each more of the work");
    }
    const auto* first = static_cast<const uint8_t*>(arguments);
    stream->enqueue(
        std::make_unique<Launch>(Launch{name,
                                        type,
                                        blocks,
                                        vector_entry,
                                        cube_entry,
                                        {first, first + bytes},
                                        checking() || settings().whole_program ? call.site() : 0}));
}

void Launch::announce() {
    static uint64_t launches = 0;
    serial = ++launches;
    if (!settings().whole_program) return;
    journal(format(R"({"type":"launched","launch":"%d %p","kernel":%s,"site":%lu,%s})",
                   process.slot, static_cast<const void*>(this), quoted(name).c_str(), site,
                   actor_members(host_clock().core()).c_str()));
}

void Launch::announce_end() const {
    if (!settings().whole_program) return;
    journal(format(R"({"type":"finished","launch":"%d %p"})", process.slot,
                   static_cast<const void*>(this)));
}

}  // namespace shmemtest::model
