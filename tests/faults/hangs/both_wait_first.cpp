// Each rank waits for the other's signal before sending its own.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* flag = (__gm__ int32_t*)b.window;
    if (b.fixed) aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_SET, Peer());
    aclshmem_signal_wait_until(flag, ACLSHMEM_CMP_EQ, 1);  // error: signal-wait
    if (!b.fixed) aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_SET, Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
