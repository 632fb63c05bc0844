// A barrier does not wait for UDMA: without a quiet, the peer reads its window too early.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: missing-quiet
    if (b.fixed) aclshmemx_udma_quiet(Peer());
    aclshmemx_barrier_all_vec();
    DataCopy(Tile(), Global(b.window), 1024);  // error: missing-quiet
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
