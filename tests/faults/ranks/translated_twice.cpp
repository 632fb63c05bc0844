// The put translates its destination itself.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto to = (GM_ADDR)aclshmem_ptr(b.window, b.fixed ? aclshmem_my_pe() : Peer());
    aclshmemx_udma_put_nbi(to, b.input, SCRATCH, 1024, Peer());  // error: translated-twice
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
