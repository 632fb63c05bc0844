// Bytes that nothing wrote may ride along in a copy, but may not be looked at.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Tile<int32_t>().SetValue(0, 1);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Global(b.output), Tile(), 32);  // error: never-written
    PipeBarrier<PIPE_ALL>();
    DataCopy(Tile(4096), Global(b.output), 32);
    PipeBarrier<PIPE_ALL>();
    if (Tile<int32_t>(4096).GetValue(b.fixed ? 0 : 1) == 1) printf("set\n");  // error: never-written
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
