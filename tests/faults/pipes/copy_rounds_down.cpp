// DataCopy silently drops a tail of under 32 bytes.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    DataCopy(Tile(), Global(b.input), b.fixed ? 96 : 100);  // error: misaligned
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
