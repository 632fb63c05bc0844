// One kernel leaves payload where the next keeps its flag, which it expects to start at 0.
#include "harness.h"

VECTOR_KERNEL fill(Buffers b) {
    aclshmem_putmem(b.window, b.input, 2048, Peer());
    aclshmemx_barrier_all_vec();
}

VECTOR_KERNEL meet(Buffers b) {
    auto* flag = (__gm__ int32_t*)(b.window + (b.fixed ? 4096 : 512));
    aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_ADD, Peer());
    aclshmem_signal_wait_until(flag, ACLSHMEM_CMP_EQ, 1);  // error: signal-wait
}

void Run(Rank& rank) {
    fill<<<1, nullptr, rank.stream>>>(rank.buffers);
    meet<<<1, nullptr, rank.stream>>>(rank.buffers);
}
