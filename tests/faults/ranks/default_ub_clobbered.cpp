// A put that names no UB passes through the first 16 KiB of it.
// options: --chip 910b
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (b.fixed) aclshmemx_set_mte_config(32 << 10, 4096, 0);
    Duplicate(Tile<int32_t>(), 1, 256);
    PipeBarrier<PIPE_ALL>();
    aclshmem_putmem(b.window, b.input, 1024, Peer());  // error: scratch-collision
    DataCopy(Global(b.output), Tile(), 1024);          // error: scratch-collision
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
