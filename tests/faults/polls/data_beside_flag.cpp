// One copy may bring the new flag and the old data. Reading the data again cures that.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    LOAD(b.input, 64);
    STORE(AtPeer(b.window), 64);  // error: memory-race
    RAISE(b.window + 64, 1);
    do LOAD(b.window, 96);  // error: memory-race
    while (WORD(64) == 0);
    if (b.fixed) LOAD(b.window, 64);
    STORE(b.output, 64);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
