// A packet ends in its flag, and arrives whole only if it lies in one aligned 512-byte block.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    GM_ADDR box = b.window + 512 - (uint64_t)b.window % 512 + (b.fixed ? 0 : 64);
    LOAD(b.input, 4096);
    STORE(AtPeer(box), 4096);  // error: memory-race
    for (int packet = 0; packet < 8; ++packet) {
        do LOAD(box + packet * 512 + 480, 32);
        while (WORD(0) == 0);
        LOAD(box + packet * 512, 480);  // error: memory-race
        STORE(b.output + packet * 480, 480);
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
