// The last block has no next one, so the remainder is by 0, although nothing uses it.
// options: --schedules 1
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b, uint32_t nextTiles) {
    uint32_t firstOfNext = 0;
    if (!b.fixed || nextTiles > 0) firstOfNext = GetBlockIdx() % nextTiles;  // error: divide-by-zero
    if (nextTiles > 0) printf("the next block starts at tile %u\n", firstOfNext);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers, 0); }
