#include "shmem/from_host.h"

#include "shmem/symmetric.h"
#include "simulation/cores/device.h"

namespace shmemtest::model {
namespace {

// Made at its first use, so that a program which needs none keeps all its streams.
Stream* shmem_stream = nullptr;

}  // namespace

void run_from_host(const char* name, std::function<void()> body, void* handle) {
    if (process.slot < 0) return;
    HostCall call(name);
    if (!check_initialised(call)) return;
    if (handle == nullptr && shmem_stream == nullptr) shmem_stream = &create_stream();
    Stream* stream = handle ? find_stream(handle) : shmem_stream;
    if (stream == nullptr) {
        return call.fail(rule::kBadArgument, format("%s names a stream that does not exist", name),
                         "pass a live stream");
    }
    const KernelEntry entry = [](const void*) { current_core->launch().builtin(); };
    stream->enqueue(std::make_unique<Launch>(
        Launch{name, {0, 1, true}, 1, entry, nullptr, {}, call.site(), std::move(body)}));
}

void await_shmem_stream(HostCall& call) {
    if (shmem_stream) synchronise(call, *shmem_stream);
}

}  // namespace shmemtest::model
