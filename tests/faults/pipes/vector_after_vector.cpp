// A 910B's vector pipe does not order itself.
// options: --chip 910b
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<float>(), 1.0f, 256);  // warning: auto-sync-hazard
    if (b.fixed) PipeBarrier<PIPE_V>();
    Adds(Tile<float>(4096), Tile<float>(), 1.0f, 256);  // warning: auto-sync-hazard
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
