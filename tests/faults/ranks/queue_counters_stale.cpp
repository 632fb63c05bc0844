// The core that hands a queue over flushes, but the one that takes it over does not.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (GetBlockIdx() == 0) {
        aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: shared-udma-queue
        aclshmem_quiet();
    }
    SyncAll();
    if (GetBlockIdx() == 1) {
        if (b.fixed) aclshmem_quiet();
        aclshmemx_udma_quiet(Peer());  // error: shared-udma-queue
    }
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
