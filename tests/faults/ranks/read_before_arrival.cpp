// The put is complete, but nothing tells the reader so.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: read-before-arrival
    aclshmemx_udma_quiet(Peer());
    if (b.fixed) aclshmem_barrier_all();
    DataCopy(Tile(), Global(b.window), 1024);  // error: read-before-arrival
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
