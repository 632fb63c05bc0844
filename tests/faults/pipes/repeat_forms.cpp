// A mask too long for a repeat, a stride past UB, a dropped tail and a missing edge.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<float> x = Tile<float>(), last = Tile<float>(247 << 10);
    Duplicate(x, 1.0f, b.fixed ? 64 : 128, 4, 1, 8);                    // error: bad-argument
    Adds(last, x, 1.0f, 64, 3, {1, 1, uint8_t(b.fixed ? 8 : 255), 8});  // error: local-bounds
    Compare(Tile(4096), x, x, CMPMODE::EQ, b.fixed ? 128 : 100);        // error: misaligned
    PipeBarrier<PIPE_ALL>();
    Abs(x, x, 8, 2, {});  // error: pipe-race
    if (b.fixed) Order<HardEvent::V_MTE3>();
    DataCopy(Global<float>(b.output), x[64], 8);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
