// The flag pair is there, but names the opposite direction.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(), 7, 256);  // error: pipe-race
    b.fixed ? Order<HardEvent::V_MTE3>() : Order<HardEvent::MTE3_V>();
    DataCopy(Global(b.output), Tile(), 1024);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
