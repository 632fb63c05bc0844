// The host zeroes a flag that the peer's kernel may have set.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_signal_op((__gm__ int32_t*)b.window, 1, ACLSHMEM_SIGNAL_SET, Peer());  // error: flag-reset
}

void Run(Rank& rank) {
    aclrtMemset(rank.buffers.window, 4, 0, 4);  // error: flag-reset
    if (rank.buffers.fixed) aclshmem_barrier_all();
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
}
