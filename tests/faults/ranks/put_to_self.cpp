// The loop over peers does not skip this rank.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const int peer = b.fixed ? Peer() : aclshmem_my_pe();
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, peer);  // error: put-to-self
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
