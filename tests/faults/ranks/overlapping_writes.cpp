// Two ranks' slots in rank 0's window overlap.
// options: --ranks 3
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (aclshmem_my_pe() == 0) return;
    GM_ADDR slot = b.window + aclshmem_my_pe() * (b.fixed ? 1024 : 512);
    aclshmemx_udma_put_nbi(slot, b.input, SCRATCH, 1024, 0);  // error: overlapping-writes
    aclshmemx_udma_quiet(0);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
