// Three streams' kernels each wait for all their blocks, and together want more cores than there
// are. Batch mode cures that, and so does an order between two of them.
// options: --schedules 1
#include "harness.h"

__global__ __aicore__ __mix__(1, 1) void normal() {
    SyncAll<false>();  // error: cores-contended
}
__schedmode__(1) __global__ __aicore__ __mix__(1, 1) void batch() { SyncAll<false>(); }

void Run(Rank& rank) {
    aclrtStream streams[3];
    aclrtEvent done = nullptr;
    CHECK(aclrtCreateEvent(&done));
    for (aclrtStream& stream : streams) CHECK(aclrtCreateStream(&stream));
    for (aclrtStream stream : streams) batch<<<28, nullptr, stream>>>();
    for (int index = 0; index < 3; ++index) {
        if (rank.buffers.fixed && index == 2) CHECK(aclrtStreamWaitEvent(streams[2], done));
        normal<<<12, nullptr, streams[index]>>>();  // error: cores-contended
        if (index == 0) CHECK(aclrtRecordEvent(done, streams[0]));
    }
    for (aclrtStream stream : streams) CHECK(aclrtSynchronizeStream(stream));
    for (aclrtStream stream : streams) CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtDestroyEvent(done));
}
