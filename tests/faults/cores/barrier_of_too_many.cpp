// A SHMEM barrier has room for 48 vector cores.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers) {
    aclshmem_barrier_all();  // error: too-many-cores
}

void Run(Rank& rank) { kernel<<<rank.buffers.fixed ? 48 : 49, nullptr, rank.stream>>>(rank.buffers); }
