// The kernel returns with its put pending, and the host frees the source.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: pending-at-free
    if (b.fixed) aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) {
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtSynchronizeStream(rank.stream));
    aclrtFree(rank.buffers.input);  // error: pending-at-free
}
