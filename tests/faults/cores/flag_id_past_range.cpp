// Id 16 is silently id 0.
#include "harness.h"

__mix__(1, 1) __global__ __aicore__ void kernel(Buffers b) {
    if ASCEND_IS_AIV {
        CrossCoreSetFlag<2, PIPE_MTE3>(b.fixed ? 0 : 16);  // error: cross-core-id
    } else {
        CrossCoreWaitFlag<2>(0);
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
