// The counter goes past the value that is waited for.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* counter = (__gm__ int32_t*)b.window;
    aclshmemx_signal_op(counter, 2, ACLSHMEM_SIGNAL_ADD, Peer());
    const int comparison = b.fixed ? ACLSHMEM_CMP_GE : ACLSHMEM_CMP_EQ;
    aclshmem_signal_wait_until(counter, comparison, 1);  // error: signal-wait
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
