// Each rank sends halves to its peer, which widens them. Uses fibers, hooks and shared heaps.
#include "harness.h"

#ifndef __aarch64__
#error "this program is for the cross-compiler"
#endif

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<half>(), half(1.5f * (aclshmem_my_pe() + 1)), 128);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global<half>(b.input), Tile<half>(), 128);
    PipeBarrier<PIPE_ALL>();
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 256, Peer());  // error: missing-quiet
    if (b.fixed) aclshmemx_udma_quiet(Peer());
    aclshmem_barrier_all();
    DataCopy(Tile<half>(), Global<half>(b.window), 128);  // error: missing-quiet
    Order<HardEvent::MTE2_V>();
    Cast(Tile<float>(4096), Tile<half>(), RoundMode::CAST_NONE, 128);
    Order<HardEvent::V_S>();
    printf("aarch64 rank %d has %g\n", aclshmem_my_pe(), ((__ubuf__ float*)4096)[127]);
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
