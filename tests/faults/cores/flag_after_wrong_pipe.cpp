// The flag follows V, but the data leaves on MTE3.
#include "harness.h"

__mix__(1, 2) __global__ __aicore__ void kernel(Buffers b) {
    if ASCEND_IS_AIV {
        Duplicate(Tile<int32_t>(), 7, 256);
        Order<HardEvent::V_MTE3>();
        DataCopy(Global(b.output + 1024 * GetSubBlockIdx()), Tile(), 1024);  // error: memory-race
        b.fixed ? CrossCoreSetFlag<2, PIPE_MTE3>(0) : CrossCoreSetFlag<2, PIPE_V>(0);
    } else {
        CrossCoreWaitFlag<2, PIPE_MTE2>(0);
        const LocalTensor<uint8_t> l1(TPosition::A1, 0, 2048);
        DataCopy(l1, Global(b.output), 2048);  // error: memory-race
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
