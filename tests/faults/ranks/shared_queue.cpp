// Two cores post to one peer's queue at once.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    for (int turn = 0; turn < 2; ++turn) {
        GM_ADDR slot = b.window + turn * 1024;
        if (GetBlockIdx() == turn) {
            aclshmemx_udma_put_nbi(slot, b.input, SCRATCH, 1024, Peer());  // error: shared-udma-queue
        }
        aclshmem_quiet();
        if (b.fixed) SyncAll();
    }
    SyncAll();
    if (GetBlockIdx() == 0) aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
