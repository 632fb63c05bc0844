// MTE2 does not order its own copies.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    DataCopy(Tile(), Global(b.input), 1024);  // error: pipe-race
    if (b.fixed) PipeBarrier<PIPE_MTE2>();
    DataCopy(Tile(512), Global(b.output), 1024);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
