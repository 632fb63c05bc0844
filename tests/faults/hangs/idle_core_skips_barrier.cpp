// A core with no peer returns before the barrier.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (GetBlockIdx() >= aclshmem_n_pes() && !b.fixed) return;
    aclshmem_barrier_all();  // error: barrier
}

void Run(Rank& rank) { kernel<<<3, nullptr, rank.stream>>>(rank.buffers); }
