// The second round's put can land while the peer still reads the first round's data.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    for (int round = 0; round < 2; ++round) {
        aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: buffer-reuse
        aclshmemx_udma_quiet(Peer());
        aclshmemx_barrier_all_vec();
        DataCopy(Tile(), Global(b.window), 1024);  // error: buffer-reuse
        PipeBarrier<PIPE_ALL>();
        if (b.fixed) aclshmemx_barrier_all_vec();
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
