// A flag that is polled by hand covers only what its writer had completed.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* flag = (volatile __gm__ int32_t*)(b.window + 4096);
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());  // error: signal-covers-other-put
    if (b.fixed) aclshmemx_udma_quiet(Peer());
    aclshmemx_udma_put_nbi(b.window + 4096, b.input, SCRATCH, 4, Peer());
    while (*flag == 0) FlushLine(Global(b.window + 4096));
    DataCopy(Tile(), Global(b.window), 1024);  // error: signal-covers-other-put
    aclshmemx_udma_quiet(Peer());
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
