// Reading a slot again excuses an earlier read only if nothing was made of it.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(4096), 0, 64);
    for (int round = 1; round <= 2; ++round) {
        LOAD(b.input, 256);
        STORE(AtPeer(b.window + 1024), 256);  // error: memory-race
        RAISE(b.window + round * 64, 1);
        while (PEEK(b.window + round * 64) == 0) continue;
        LOAD(b.window + 1024, 256);  // error: memory-race
        Add(Tile<int32_t>(4096), Tile<int32_t>(4096), Tile<int32_t>(), 64);
        Drain();
        if (b.fixed) aclshmemx_barrier_all_vec();
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
