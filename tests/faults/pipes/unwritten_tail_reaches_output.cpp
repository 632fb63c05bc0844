// Two elements that nothing wrote go through a sum and into the result.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<half>(), half(1), 62);
    Cast(Tile<float>(4096), Tile<half>(), RoundMode::CAST_NONE, 64);  // error: never-written
    Adds(Tile<float>(4096), Tile<float>(4096), 1.0f, 64, 1, {1, 1, 8, 8});
    PipeBarrier<PIPE_ALL>();
    const DataCopyExtParams exact{1, (b.fixed ? 62u : 64u) * 4, 0, 0, 0};
    DataCopyPad(Global<float>(b.output), Tile<float>(4096), exact);  // error: never-written
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
