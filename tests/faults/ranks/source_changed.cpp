// The source is overwritten while the put may still be reading it.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(), 7, 256);
    Order<HardEvent::V_MTE3>();
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: source-race
    if (b.fixed) aclshmemx_udma_quiet(Peer());
    DataCopy(Global(b.input), Tile(), 1024);  // error: source-race
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
