// V reads a tile that MTE2 may not have filled.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    DataCopy(Tile<float>(), Global<float>(b.input), 256);  // error: pipe-race
    if (b.fixed) Order<HardEvent::MTE2_V>();
    Adds(Tile<float>(4096), Tile<float>(), 1.0f, 256);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
