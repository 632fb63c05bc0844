#include "machine/launch.h"

#include <algorithm>
#include <chrono>
#include <map>

#include "ascendc/core.h"
#include "ascendc/hooks.h"
#include "machine/call.h"
#include "machine/device.h"
#include "machine/faults.h"
#include "machine/journal.h"

namespace shmemtest::model {
namespace {

// A core keeps its identity from launch to launch, as its clock must.
Core& core_for(int stream, CoreKind kind, int index) {
    static auto& cores = *new std::map<std::tuple<int, CoreKind, int>, Core>;
    return cores.try_emplace({stream, kind, index}, stream, kind, index).first->second;
}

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
                                                   const void* arguments, size_t bytes) {
    const KernelType type{cube_cores, vector_cores, is_mix, batch_mode, sets_ffts};
    if (process.device < 0) {
        return report({rule::kNotInitialised,
                       format("kernel %s is launched with no device set", name),
                       "call aclInit and aclrtSetDevice first",
                       {}});
    }
    suffer_at_launch();
    HostCall call("launch");
    const auto [blocks, handle] = configuration;
    Stream* stream = find_stream(handle);
    if (stream == nullptr || blocks == 0) {
        return call.fail(rule::kBadArgument,
                         format("kernel %s is launched %s", name,
                                stream ? "with 0 blocks" : "on a stream that does not exist"),
                         "pass at least one block and a live stream");
    }
    if (uint64_t{blocks} * type.vector_cores > chip().vector_cores ||
        uint64_t{blocks} * type.cube_cores > chip().cube_cores) {
        return call.fail(
            rule::kTooManyCores,
            format("kernel %s is launched with %u blocks; the %s has %u vector and %u cube cores",
                   name, blocks, chip().name.c_str(), chip().vector_cores, chip().cube_cores),
            "launch no more blocks than there are cores; more would hang in any barrier");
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

void Launch::announce() const {
    if (!settings().whole_program) return;
    journal(format(R"({"type":"launched","launch":"%d %p","kernel":%s,"site":%lu,%s})",
                   process.slot, static_cast<const void*>(this), quoted(name).c_str(), site,
                   actor_members(host_clock().core()).c_str()));
}

void Launch::start(int stream, const Clock& before) {
    for (uint32_t index = 0; index < vector_cores(); ++index)
        cores.push_back(&core_for(stream, CoreKind::kVector, index));
    for (uint32_t index = 0; index < cube_cores(); ++index)
        cores.push_back(&core_for(stream, CoreKind::kCube, index));
    for (Core* core : cores) {
        reset_block_locals(*core);
        core->start(*this, core->is_vector() ? vector_entry : cube_entry);
        core->clock.adopt(before);
    }
}

bool Launch::has_returned() const {
    return std::all_of(cores.begin(), cores.end(),
                       [](const Core* core) { return core->state() == Core::State::kReturned; });
}

void Launch::finish(Clock& after) {
    for (Core* core : cores) {
        core->cross_core.report_leftovers(*core);
        if (checking()) after.join(core->clock.release(kScalar));
        core->retire();
    }
    after.settle();
    announce_writes_anywhere();
    flush_repeats();
    if (settings().whole_program) {
        journal(format(R"({"type":"finished","launch":"%d %p"})", process.slot,
                       static_cast<const void*>(this)));
    }
}

CorePlace core_place() {
    const Core& core = *current_core;
    const Launch& launch = core.launch();
    const int ratio = core.is_vector() ? launch.type.vector_cores : 1;
    return {core.index, launch.blocks, core.index % ratio, ratio};
}

int64_t system_cycle() {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    return now.count() / (chip().is_950() ? 1 : 20);
}

}  // namespace shmemtest::model
