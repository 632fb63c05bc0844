// The put is issued before MTE3 has finished writing its source.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(), 7, 256);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global(b.output), Tile(), 1024);  // error: source-race
    if (b.fixed) Order<HardEvent::MTE3_S>();
    GM_ADDR to = b.window;
    GM_ADDR from = b.output;
    aclshmemx_udma_put_nbi<uint8_t, PIPE_S>(to, from, nullptr, 1024, Peer());  // error: source-race
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
