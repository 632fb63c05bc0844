// The checker forgets the pieces of a heap that every rank knows to be written. This one is written
// in so many pieces that it would, but the peer has heard of none.
// options: --schedules 2
#include "../polls/polling.h"

constexpr int kPieces = 900, kPiece = 64;

VECTOR_KERNEL kernel(Buffers b) {
    const bool writes = aclshmem_my_pe() == 0;
    LOAD(b.input, kPiece);
    for (int piece = 0; piece < kPieces; ++piece) {
        if (writes) STORE(b.window + piece * kPiece, kPiece);  // error: memory-race
        // The peer runs too, and so says what it knows.
        if (!writes) STORE(b.output + piece * kPiece, kPiece);
        aclshmemx_udma_quiet(Peer());
    }
    // It goes on only when nothing else can.
    for (int step = 0; !writes && step < 300000; ++step) GetSystemCycle();
    if (b.fixed) aclshmemx_barrier_all_vec();
    if (!writes) STORE(AtPeer(b.window), kPiece);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
