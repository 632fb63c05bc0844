// On a 950 a wait holds up only the pipe that it names.
#include "harness.h"

__mix__(1, 1) __global__ __aicore__ void kernel(Buffers b) {
    if ASCEND_IS_AIV {
        Duplicate(Tile<int32_t>(), 7, 256);
        Order<HardEvent::V_MTE3>();
        DataCopy(Global(b.output), Tile(), 1024);  // error: memory-race
        CrossCoreSetFlag<2, PIPE_MTE3>(0);
    } else {
        b.fixed ? CrossCoreWaitFlag<2, PIPE_MTE2>(0) : CrossCoreWaitFlag<2, PIPE_MTE1>(0);
        const LocalTensor<uint8_t> l1(TPosition::A1, 0, 1024);
        DataCopy(l1, Global(b.output), 1024);  // error: memory-race
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
