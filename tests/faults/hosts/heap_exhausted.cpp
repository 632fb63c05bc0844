// The heap holds exactly what was asked for at the start, and the null for one byte more is used.
// options: --schedules 1
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b, GM_ADDR box) {
    aclshmemx_udma_put_nbi(box + 512, b.input, SCRATCH, 512, Peer());  // error: failed-allocation
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) {
    for (int block = 0; block < 1023; ++block) CHECK(aclshmem_malloc(1 << 20) == nullptr);
    const size_t rest = (1 << 20) - kBufferBytes;
    void* box = aclshmem_malloc(rest + !rank.buffers.fixed);  // error: failed-allocation
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers, (GM_ADDR)box);
}
