// A kernel stores through the null of an allocation that failed.
// options: --schedules 1
#include "harness.h"

VECTOR_KERNEL kernel(__gm__ int32_t* counts) {
    counts[3] = 1;  // error: failed-allocation
}

void Run(Rank& rank) {
    void* counts = nullptr;
    aclrtMalloc(&counts, size_t{1} << 40, ACL_MEM_MALLOC_HUGE_FIRST);  // error: failed-allocation
    if (rank.buffers.fixed) CHECK(aclrtMalloc(&counts, 64, ACL_MEM_MALLOC_HUGE_FIRST));
    kernel<<<1, nullptr, rank.stream>>>((int32_t*)counts);
}
