// A loop with an early exit is no wait, however small its reads.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b, int bytes) {
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, bytes, Peer());  // error: read-before-arrival
    aclshmemx_udma_quiet(Peer());
    if (b.fixed) aclshmemx_barrier_all_vec();
    for (int done = 0;; done += 32) {
        if (done >= bytes) break;
        DataCopy(Tile(done), Global(b.window + done), 32);  // error: read-before-arrival
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers, 64); }
