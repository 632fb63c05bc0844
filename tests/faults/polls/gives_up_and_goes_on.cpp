// A wait may count its tries, however few, if giving up keeps it from the data.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    LOAD(b.input, 1024);
    STORE(AtPeer(b.window + 1024), 1024);  // error: memory-race
    RAISE(b.window, 1);
    bool arrived = false;
    for (int tries = 0; tries < 6 && !arrived; ++tries) arrived = PEEK(b.window);  // error: memory-race
    if (!arrived && b.fixed) Trap();
    LOAD(b.window + 1024, 1024);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
