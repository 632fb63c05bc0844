// The barrier that frees the window is reached while MTE2 still reads it.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: buffer-reuse
    aclshmemx_udma_quiet(Peer());
    aclshmem_barrier_all();
    DataCopy(Tile(), Global(b.window), 1024);  // error: buffer-reuse
    if (b.fixed) PipeBarrier<PIPE_ALL>();
    aclshmem_barrier_all();
}

void Run(Rank& rank) {
    for (int launch = 0; launch < 2; ++launch) kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
}
