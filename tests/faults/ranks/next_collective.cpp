// The next launch refills the window while a peer's last launch still reads it.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: buffer-reuse
    aclshmemx_udma_quiet(Peer());
    aclshmem_barrier_all();
    DataCopy(Tile(), Global(b.window), 1024);  // error: buffer-reuse
    PipeBarrier<PIPE_ALL>();
    if (b.fixed) aclshmem_barrier_all();
}

void Run(Rank& rank) {
    for (int launch = 0; launch < 2; ++launch) kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
}
