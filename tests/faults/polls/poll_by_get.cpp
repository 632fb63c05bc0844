// A flag can be polled from afar, by a loop that writes as it waits.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    LOAD(b.input, 32);
    STORE(b.window, 32);  // error: source-race
    int tries = 0;
    do {
        aclshmemx_udma_get_nbi(b.output, b.window, SCRATCH, 4, Peer());  // error: source-race
        aclshmemx_udma_quiet(Peer());
        Global<int32_t>(b.output + 512).SetValue(0, ++tries);
    } while (PEEK(b.output) == 0 && b.fixed && tries < 1000);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
