// Whatever the heap held may end these waits, even in a run where the signal comes first.
#include "polling.h"

VECTOR_KERNEL kernel(GM_ADDR flag, GM_ADDR other) {
    RAISE(flag, 1);
    RAISE(other, 1);
    aclshmem_signal_wait_until((__gm__ int32_t*)flag, ACLSHMEM_CMP_GE, 1);  // error: never-written
    while (PEEK(other) != 1) continue;                                      // error: never-written
}

void Run(Rank& rank) {
    void* flag = rank.buffers.fixed ? aclshmem_calloc(64, 1) : aclshmem_malloc(64);
    void* other = rank.buffers.fixed ? aclshmem_calloc(64, 1) : aclshmem_malloc(64);
    kernel<<<1, nullptr, rank.stream>>>((GM_ADDR)flag, (GM_ADDR)other);
}
