// aclshmem_malloc does not zero.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    DataCopy(Tile(), Global(b.window), 1024);  // error: never-written
}

void Run(Rank& rank) {
    aclshmem_free(rank.buffers.window);
    rank.buffers.window = (GM_ADDR)(rank.buffers.fixed ? aclshmem_calloc(1024, 1) : aclshmem_malloc(1024));
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
}
