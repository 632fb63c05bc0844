// The setter runs 16 ahead of the waiter.
#include "harness.h"

__mix__(1, 1) __global__ __aicore__ void kernel(Buffers b) {
    for (int tile = 0; tile < (b.fixed ? 15 : 16); ++tile) {
        if ASCEND_IS_AIV {
            CrossCoreSetFlag<2, PIPE_MTE3>(0);  // error: cross-core-overflow
        } else {
            CrossCoreWaitFlag<2>(0);
        }
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
