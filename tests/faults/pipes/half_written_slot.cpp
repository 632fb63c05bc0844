// A staging slot in global memory is read back before MTE3 has written it.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(), 7, 256);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global(b.output), Tile(), 1024);  // error: pipe-race
    if (b.fixed) Order<HardEvent::MTE3_MTE2>();
    DataCopy(Tile(4096), Global(b.output), 1024);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
