// A put to one slot past the last, where a card's heap has the next allocation.
// options: --schedules 1
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b, GM_ADDR slots) {
    aclshmemx_udma_put_nbi(slots + (b.fixed ? 3 : 4) * 4096, b.input, SCRATCH, 4096, Peer());  // error: global-bounds
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) {
    const auto slots = (GM_ADDR)aclshmem_calloc(4, 4096);
    aclshmem_calloc(4, 4096);
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers, slots);
}
