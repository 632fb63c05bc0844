// The accumulator is never zeroed.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (b.fixed) Duplicate(Tile<float>(), 0.0f, 256);
    Adds(Tile<float>(), Tile<float>(), 1.0f, 256);  // error: never-written
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
