// The cube core writes a result into the vector core's UB while that is still storing the last.
#include "operands.h"

__global__ __mix__(1, 1) void kernel(Buffers b) {
    constexpr uint16_t kFull = 0, kEmpty = 1;
    if ASCEND_IS_AIC {
        LoadOperands(b);
        Mmad(L0C(), L0A(), L0B(), Product(32));
        Order<HardEvent::M_FIX>();
        Fixpipe(Tile<float>(), L0C(), Result(32));
        CrossCoreSetFlag<2, PIPE_FIX>(kFull);
        CrossCoreWaitFlag<2, PIPE_FIX>(kEmpty);
        Fixpipe(Tile<float>(), L0C(), Result(32));  // error: memory-race
        return;
    }
    CrossCoreWaitFlag<2, PIPE_MTE3>(kFull);
    DataCopy(Global<float>(b.output), Tile<float>(), 1024);  // error: memory-race
    b.fixed ? CrossCoreSetFlag<2, PIPE_MTE3>(kEmpty) : CrossCoreSetFlag<2, PIPE_V>(kEmpty);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
