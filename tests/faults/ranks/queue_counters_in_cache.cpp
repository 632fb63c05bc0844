// One core puts and another quiets, in order, but the count of requests is in the first's cache.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (GetBlockIdx() == 0) {
        aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: shared-udma-queue
    }
    if (b.fixed || GetBlockIdx() == 1) {
        DataCacheCleanAndInvalid<uint8_t, CacheLine::ENTIRE_DATA_CACHE>(Global(b.input));
    }
    SyncAll();
    if (GetBlockIdx() == 1) aclshmemx_udma_quiet(Peer());  // error: shared-udma-queue
}

// The end of a kernel flushes, so the next may use any core.
VECTOR_KERNEL next(Buffers) {
    if (GetBlockIdx() == 2) aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) {
    kernel<<<2, nullptr, rank.stream>>>(rank.buffers);
    next<<<3, nullptr, rank.stream>>>(rank.buffers);
}
