// In a mixed kernel the plain barrier needs the cube cores too.
#include "harness.h"

__mix__(1, 2) __global__ __aicore__ void kernel(Buffers b) {
    if ASCEND_IS_AIV {
        b.fixed ? aclshmemx_barrier_all_vec() : aclshmem_barrier_all();  // error: barrier
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
