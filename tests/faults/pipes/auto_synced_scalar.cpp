// The compiler's auto-sync would add this edge.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(), 7, 256);  // warning: auto-sync-hazard
    if (b.fixed) Order<HardEvent::V_S>();
    Tile<int32_t>().GetValue(255);  // warning: auto-sync-hazard
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
