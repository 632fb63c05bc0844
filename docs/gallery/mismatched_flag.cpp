// The vector core counts its flags from 0 and the cube core from 1.
#include "harness.h"

__mix__(1, 1) __global__ __aicore__ void kernel(Buffers b) {
    for (int tile = 0; tile < 3; ++tile) {
        if ASCEND_IS_AIV {
            CrossCoreSetFlag<2, PIPE_MTE3>(tile);
        } else {
            CrossCoreWaitFlag<2>(b.fixed ? tile : tile + 1);  // error: cross-core-wait
        }
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
