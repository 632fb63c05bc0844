// A 950 keeps the last 8 of its 256 KiB of UB for itself. The bias table is a memory apart.
#include "harness.h"

__global__ __aicore__ __mix__(1, 1) void kernel(Buffers b) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> ub;
    TBuf<TPosition::C2> bias;
    pipe.InitBuffer(ub, 248 << 10);
    pipe.InitBuffer(bias, b.fixed ? 4096 : 4128);                     // error: local-overflow
    Duplicate(Tile<float>((b.fixed ? 244 : 248) << 10), 0.0f, 1024);  // error: ub-reserve
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
