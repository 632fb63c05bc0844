// Rank 1 exits, with status 0, before the kernel.
// warning with no line: teardown-order
#include "harness.h"

VECTOR_KERNEL kernel(Buffers) {
    aclshmem_barrier_all();  // error: barrier
}

void Run(Rank& rank) {
    if (rank.me == 1 && !rank.buffers.fixed) _Exit(0);
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
}
