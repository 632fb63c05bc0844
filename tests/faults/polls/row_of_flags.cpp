// One copy raises a flag for every core. It says nothing of a copy that is still under way.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    GM_ADDR data = b.window + 4096;
    if (GetBlockIdx() == 0) {
        LOAD(b.input, 1024);
        DataCopy(Global(AtPeer(data)), Tile(), 1024);  // error: memory-race
        if (b.fixed) Drain();
        STORE(AtPeer(b.window), 24 * 32);
    }
    do LOAD(b.window + GetBlockIdx() * 32, 32);
    while (WORD(0) == 0);
    LOAD(data, 1024);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<24, nullptr, rank.stream>>>(rank.buffers); }
