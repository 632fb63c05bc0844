// A wait that several values satisfy orders only what came before the first of them.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    LOAD(b.input, 256);
    for (int chunk = 1; chunk <= 6; ++chunk) {
        GM_ADDR data = b.window + chunk * 1024;
        if (GetBlockIdx() == 0) {
            STORE(AtPeer(data), 256);  // error: memory-race
            RAISE(b.window, chunk);
        } else {
            while (PEEK(b.window) < chunk - (chunk == 5 && !b.fixed)) continue;  // error: memory-race
            LOAD(data, 256);                                                     // error: memory-race
        }
    }
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
