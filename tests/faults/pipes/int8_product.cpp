// No chip multiplies int8.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<int8_t> tile = Tile<int8_t>();
    Duplicate(tile, int8_t{2}, 256);
    b.fixed ? Add(tile, tile, tile, 256) : Mul(tile, tile, tile, 256);  // error: unsupported-type
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
