// A core past the last rank sends too.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const int peer = GetBlockIdx();
    if (peer == aclshmem_my_pe() || (b.fixed && peer >= aclshmem_n_pes())) return;
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, peer);  // error: bad-peer
    if (peer < aclshmem_n_pes()) aclshmemx_udma_quiet(peer);
}

void Run(Rank& rank) { kernel<<<3, nullptr, rank.stream>>>(rank.buffers); }
