// Data that is its own flag must be cleared between rounds, or the wait takes the last round's.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    for (int round = 0; round < 5; ++round) {
        Duplicate(Tile<int32_t>(), round + 1, 64);
        Drain();
        STORE(AtPeer(b.window), 256);  // error: memory-race
        do LOAD(b.window, 256);        // error: memory-race
        while (WORD(0) == 0);
        STORE(b.output + round * 256, 256);
        Duplicate(Tile<int32_t>(), 0, 64);
        Drain();
        if (b.fixed || round < 3) STORE(b.window, 256);
        aclshmemx_barrier_all_vec();
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
