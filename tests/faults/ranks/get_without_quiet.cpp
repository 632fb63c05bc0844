// What a get brings is read before its quiet.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmemx_udma_get_nbi(b.output, b.window, SCRATCH, 1024, Peer());  // error: missing-quiet
    if (b.fixed) aclshmemx_udma_quiet(Peer());
    DataCopy(Tile(), Global(b.output), 1024);  // error: missing-quiet
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
