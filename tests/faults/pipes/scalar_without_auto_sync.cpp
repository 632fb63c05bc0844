// With auto-sync off, a scalar store needs its edge to MTE3.
// options: --no-auto-sync
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(), 7, 8);
    PipeBarrier<PIPE_ALL>();
    Tile<int32_t>().SetValue(0, 1);  // error: auto-sync-hazard
    if (b.fixed) Order<HardEvent::S_MTE3>();
    DataCopy(Global(b.output), Tile(), 32);  // error: auto-sync-hazard
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
