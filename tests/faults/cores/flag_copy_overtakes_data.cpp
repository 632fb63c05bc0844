// Two copies on MTE3 may land in either order.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const GlobalTensor<int32_t> flag = Global<int32_t>(b.output + 4096);
    if (GetBlockIdx() == 0) {
        Duplicate(Tile<int32_t>(), 1, 256);
        Order<HardEvent::V_MTE3>();
        DataCopy(Global(b.output), Tile(), 1024);  // error: memory-race
        if (b.fixed) PipeBarrier<PIPE_MTE3>();
        DataCopy(flag, Tile<int32_t>(), 8);
    } else {
        do {
            DataCopy(Tile<int32_t>(), flag, 8);
            Order<HardEvent::MTE2_S>();
        } while (Tile<int32_t>().GetValue(0) != 1);
        DataCopy(Tile(), Global(b.output), 1024);  // error: memory-race
    }
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
