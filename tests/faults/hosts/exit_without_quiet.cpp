// The put has landed long before the exit, but nothing has made sure of it.
// options: --schedules 1
// warning with no line: teardown-order
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: pending-at-free
    if (b.fixed) aclshmemx_udma_quiet(Peer());
    aclshmemx_barrier_all_vec();
}

void Run(Rank& rank) {
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtSynchronizeStream(rank.stream));
    aclshmem_barrier_all();
    if (!rank.buffers.fixed) std::exit(0);  // error: pending-at-free
}
