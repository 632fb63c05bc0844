// Atomic copies commute only with each other.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<float>(), 1.0f, 256);
    Order<HardEvent::V_MTE3>();
    if (b.fixed || GetBlockIdx() == 0) SetAtomicAdd<float>();
    DataCopy(Global<float>(b.output), Tile<float>(), 256);  // error: memory-race
    SetAtomicNone();
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
