// After the epoch wraps, a wait for at least that epoch passes on the one before.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b, int epoch) {
    LOAD(b.input, 1024);
    STORE(AtPeer(b.window + 1024), 1024);  // error: memory-race
    RAISE(b.window, epoch);
    while (b.fixed ? PEEK(b.window) != epoch : PEEK(b.window) < epoch) continue;  // error: memory-race
    LOAD(b.window + 1024, 1024);                                                  // error: memory-race
    aclshmemx_barrier_all_vec();
}

void Run(Rank& rank) {
    for (int call = 1; call <= 8; ++call) kernel<<<1, nullptr, rank.stream>>>(rank.buffers, call % 8);
}
