// The destination is ordinary device memory.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    GM_ADDR to = b.fixed ? b.window : b.output;
    aclshmemx_udma_put_nbi(to, b.input, SCRATCH, 1024, Peer());  // error: not-symmetric
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
