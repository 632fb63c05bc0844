// Each core sets a status word, and one waits for their sum. It stops one short.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    const int core = GetBlockIdx();
    if (core < 4) {
        Duplicate(Tile<float>(), 0.125f, 8);
        Drain();
        STORE(AtPeer(b.window + core * 32), 32);  // error: memory-race
        return;
    }
    do {
        LOAD(b.window, 128);  // error: memory-race
        ReduceSum(Tile<float>(4096), Tile<float>(), Tile<float>(8192), 32);
        Drain();
    } while (Tile<float>(4096).GetValue(0) < (b.fixed ? 4 : 3));
}

void Run(Rank& rank) { kernel<<<5, nullptr, rank.stream>>>(rank.buffers); }
