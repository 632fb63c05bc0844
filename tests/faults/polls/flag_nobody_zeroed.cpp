// Whatever the heap held may end these waits, even in a run where the signal comes first.
#include "polling.h"

VECTOR_KERNEL kernel(GM_ADDR flags) {
    RAISE(flags, 1);
    RAISE(flags + 64, 1);
    aclshmem_signal_wait_until((__gm__ int32_t*)flags, ACLSHMEM_CMP_GE, 1);  // error: never-written
    while (PEEK(flags + 64) != 1) continue;                                  // error: never-written
}

void Run(Rank& rank) {
    void* flags = rank.buffers.fixed ? aclshmem_calloc(128, 1) : aclshmem_malloc(128);
    kernel<<<1, nullptr, rank.stream>>>((GM_ADDR)flags);
}
