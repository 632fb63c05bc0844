// The host's barrier is a kernel too, and uses the counter that the running kernel does.
#include "harness.h"

VECTOR_KERNEL kernel() {
    aclshmemx_barrier_all_vec();  // error: shared-barrier
}

void Run(Rank& rank) {
    kernel<<<2, nullptr, rank.stream>>>();  // error: shared-barrier
    if (rank.buffers.fixed) CHECK(aclrtSynchronizeStream(rank.stream));
    aclshmem_barrier_all();  // error: shared-barrier
}
