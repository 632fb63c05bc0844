// A signal does not wait for the put before it.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* flag = (__gm__ int32_t*)(b.window + 4096);
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: missing-quiet
    if (b.fixed) aclshmemx_udma_quiet(Peer());
    aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_ADD, Peer());
    aclshmem_signal_wait_until(flag, ACLSHMEM_CMP_GE, 1);
    DataCopy(Tile(1024), Global(b.window), 1024);  // error: missing-quiet
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
