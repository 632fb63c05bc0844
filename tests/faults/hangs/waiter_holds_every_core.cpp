// A kernel on every core waits for a signal from a later one, which gets no core to send it from.
#include "harness.h"

VECTOR_KERNEL waiter(Buffers b) { aclshmem_signal_wait_until((__gm__ int32_t*)b.window, ACLSHMEM_CMP_EQ, 1); }

VECTOR_KERNEL sender(Buffers b) {
    aclshmemx_signal_op((__gm__ int32_t*)b.window, 1, ACLSHMEM_SIGNAL_SET, aclshmem_my_pe());
}

void Run(Rank& rank) {
    aclrtStream other = nullptr;
    CHECK(aclrtCreateStream(&other));
    waiter<<<rank.buffers.fixed ? 55 : 56, nullptr, other>>>(rank.buffers);
    sender<<<1, nullptr, rank.stream>>>(rank.buffers);  // error: cores-contended
    CHECK(aclrtSynchronizeStream(other));
    CHECK(aclrtDestroyStream(other));
}
