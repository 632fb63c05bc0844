// UDMA requests are unordered: the second put's signal says nothing of the first put.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* flag = (__gm__ uint64_t*)(b.window + 4096);
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: signal-covers-other-put
    if (b.fixed) aclshmemx_udma_quiet(Peer());
    aclshmemx_udma_put_signal_nbi(b.window + 1024, b.input, 1024, flag, 1, Peer());
    aclshmem_uint64_wait_until(flag, ACLSHMEM_CMP_EQ, 1);
    DataCopy(Tile(), Global(b.window), 2048);  // error: signal-covers-other-put
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
