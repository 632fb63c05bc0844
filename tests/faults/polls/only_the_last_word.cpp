// Data can be its own flag, if the wait looks at every block of it.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    LOAD(b.input, 2048);
    STORE(AtPeer(b.window), 2048);  // error: memory-race
    for (bool complete = false; !complete;) {
        LOAD(b.window, 2048);  // error: memory-race
        complete = true;
        for (int at = b.fixed ? 0 : 2044; at < 2048; at += 4) complete &= WORD(at) != 0;
    }
    STORE(b.output, 2048);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
