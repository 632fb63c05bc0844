// One put moves a byte more than 256 MiB.
// options: --schedules 1
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (aclshmem_my_pe() == 1) return;
    const uint32_t bytes = (256 << 20) + !b.fixed;
    aclshmemx_udma_put_nbi(b.window, b.window, SCRATCH, bytes, 1);  // error: put-too-large
    aclshmemx_udma_quiet(1);
}

void Run(Rank& rank) {
    aclshmem_free(rank.buffers.window);
    rank.buffers.window = (GM_ADDR)aclshmem_calloc(257 << 20, 1);
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
}
