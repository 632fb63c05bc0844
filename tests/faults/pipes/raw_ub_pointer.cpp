// Auto-sync does not see raw pointers.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(32), 7, 256);  // error: pipe-race
    if (b.fixed) Order<HardEvent::V_S>();
    if (*(__ubuf__ int32_t*)32 != 7) Trap();  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
