// Two cores memcpy to the same bytes.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    GM_ADDR to = b.output + (b.fixed ? 256 * GetBlockIdx() : 0);
    memcpy(to, b.input, 256);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
