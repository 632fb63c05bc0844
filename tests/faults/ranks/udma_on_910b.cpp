// A 910B has no UDMA, and silently does nothing.
// options: --chip 910b
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (!b.fixed) aclshmemx_udma_quiet(Peer());  // error: engine-missing
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
