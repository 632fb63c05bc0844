// A kernel calls SHMEM after it has been finalised.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers) {
    aclshmemx_barrier_all_vec();  // error: not-initialised
}

void Run(Rank& rank) {
    if (!rank.buffers.fixed) CHECK(aclshmem_finalize());
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtSynchronizeStream(rank.stream));
    if (!rank.buffers.fixed) std::exit(0);
}
