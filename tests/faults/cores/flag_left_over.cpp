// The cube core never waits for the flag.
#include "harness.h"

__mix__(1, 1) __global__ __aicore__ void kernel(Buffers b) {
    if ASCEND_IS_AIV {
        CrossCoreSetFlag<2, PIPE_MTE3>(3);  // error: cross-core-leftover
    } else if (b.fixed) {
        CrossCoreWaitFlag<2>(3);
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
