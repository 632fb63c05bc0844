// Each rank zeroes its flag at the start, but a quicker peer may have set it already.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* flag = (__gm__ int32_t*)b.window;
    aclshmemx_signal_op(flag, 0, ACLSHMEM_SIGNAL_SET, aclshmem_my_pe());  // error: flag-reset
    if (b.fixed) aclshmemx_barrier_all_vec();
    aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_SET, Peer());  // error: flag-reset
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
