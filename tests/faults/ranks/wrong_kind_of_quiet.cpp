// aclshmem_quiet drains the core's pipes, not UDMA.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: missing-quiet
    b.fixed ? aclshmemx_udma_quiet(Peer()) : aclshmem_quiet();
    aclshmem_barrier_all();
    DataCopy(Tile(), Global(b.window), 1024);  // error: missing-quiet
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
