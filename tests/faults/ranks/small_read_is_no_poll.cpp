// A read as small as a flag is still a race when no loop waits on it.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 4, Peer());  // error: read-before-arrival
    aclshmemx_udma_quiet(Peer());
    if (b.fixed) aclshmem_barrier_all();
    printf("%d\n", *(volatile __gm__ int32_t*)b.window);  // error: read-before-arrival
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
