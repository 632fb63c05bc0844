// UDMA reads memory, not the cache in which a scalar store still sits.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    *(__gm__ int32_t*)b.input = 42;  // error: unflushed-store
    if (b.fixed) FlushLine(Global(b.input));
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: unflushed-store
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
