// A signal operation stands where a comparison belongs.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* flag = (__gm__ int32_t*)b.window;
    aclshmem_signal_wait_until(flag, b.fixed ? ACLSHMEM_CMP_EQ : 9, 0);  // error: bad-argument
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
