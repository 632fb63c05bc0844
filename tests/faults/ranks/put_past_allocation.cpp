// A put runs over the end of the window.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    GM_ADDR last = b.window + kBufferBytes - (b.fixed ? 1024 : 1023);
    aclshmemx_udma_put_nbi(last, b.input, SCRATCH, 1024, Peer());  // error: global-bounds
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
