// A wait that the flag's old value satisfies orders nothing, even if the new one came first.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* flag = (__gm__ int32_t*)(b.window + 4096);
    aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_SET, Peer());
    aclshmemx_barrier_all_vec();
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: read-before-arrival
    aclshmemx_udma_quiet(Peer());
    aclshmemx_signal_op(flag, 2, ACLSHMEM_SIGNAL_SET, Peer());
    aclshmem_signal_wait_until(flag, ACLSHMEM_CMP_GE, b.fixed ? 2 : 1);  // error: read-before-arrival
    DataCopy(Tile(), Global(b.window), 1024);                            // error: read-before-arrival
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
