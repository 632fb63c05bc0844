// A UDMA add is pending until a quiet, like a put.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_atomic_add((__gm__ int32_t*)b.window, 1, Peer());  // error: missing-quiet
    if (b.fixed) aclshmemx_udma_quiet(Peer());
    aclshmem_barrier_all();
    DataCopy(Tile(), Global(b.window), 1024);  // error: missing-quiet
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
