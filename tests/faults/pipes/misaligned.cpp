// A tensor in UB starts off a 32-byte boundary.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<float>()[b.fixed ? 8 : 4], 1.0f, 64);  // error: misaligned
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
