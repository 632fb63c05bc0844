// Rank 1 has nothing to send and returns early, past the barrier that the others wait in.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const bool idle = aclshmem_my_pe() == 1;
    if (idle && !b.fixed) return;
    aclshmemx_barrier_all_vec();  // error: barrier
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
