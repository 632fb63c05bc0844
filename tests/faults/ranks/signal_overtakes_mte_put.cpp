// MTE3_MTE2 frees the relay, but does not hold back the scalar unit, which sets the signal.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* flag = (__gm__ int32_t*)(b.window + 4096);
    aclshmemx_mte_put_nbi(b.window, b.input, SCRATCH, 1024, 1024, Peer(), 0);  // error: host-race
    b.fixed ? Order<HardEvent::MTE3_S>() : Order<HardEvent::MTE3_MTE2>();
    aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_SET, Peer());
    aclshmem_signal_wait_until(flag, ACLSHMEM_CMP_EQ, 1);
}

void Run(Rank& rank) {
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtSynchronizeStream(rank.stream));
    char seen[1024];
    aclrtMemcpy(seen, 1024, rank.buffers.window, 1024, ACL_MEMCPY_DEVICE_TO_HOST);  // error: host-race
}
