// At 1:2 the cube core's flag rises only when both vector cores have set it.
#include "harness.h"

__mix__(1, 2) __global__ __aicore__ void kernel(Buffers b) {
    if ASCEND_IS_AIV {
        if (b.fixed || GetSubBlockIdx() == 0) CrossCoreSetFlag<2, PIPE_MTE3>(5);
    } else {
        CrossCoreWaitFlag<2>(5);  // error: cross-core-wait
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
