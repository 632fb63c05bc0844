// Blocks wait for others that cannot start until they return. A 910B1 has 24 cube cores.
// options: --chip 910b1 --schedules 1
#include "harness.h"

__global__ __aicore__ __mix__(1, 2) void all(uint64_t ffts) {
    util_set_ffts_config(ffts);
    SyncAll<false>();  // error: too-many-cores
}

VECTOR_KERNEL flags(uint64_t ffts) {
    util_set_ffts_config(ffts);
    CrossCoreSetFlag<0, PIPE_MTE3>(0);  // error: too-many-cores
    CrossCoreWaitFlag(0);
}

void Run(Rank& rank) {
    const uint32_t extra = !rank.buffers.fixed;
    all<<<24 + extra, nullptr, rank.stream>>>(util_get_ffts_config());    // error: too-many-cores
    flags<<<48 + extra, nullptr, rank.stream>>>(util_get_ffts_config());  // error: too-many-cores
}
