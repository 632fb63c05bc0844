// The checker forgets the accesses to a heap that every rank is ordered after. This one is read
// in so many pieces that it would, but the peer has heard of none.
// options: --schedules 2
#include "../polls/polling.h"

constexpr int kPieces = 900, kPiece = 64;

VECTOR_KERNEL kernel(Buffers b) {
    const bool reads = aclshmem_my_pe() == 0;
    LOAD(b.input, kPiece);
    for (int piece = 0; piece < kPieces; ++piece) {
        if (reads) LOAD(b.window + piece * kPiece, kPiece);  // error: memory-race
        // The peer runs too, and so says what it knows.
        if (!reads) STORE(b.output + piece * kPiece, kPiece);
        aclshmemx_udma_quiet(Peer());
    }
    // It goes on only when nothing else can.
    for (int step = 0; !reads && step < 300000; ++step) GetSystemCycle();
    if (b.fixed) aclshmemx_barrier_all_vec();
    if (!reads) STORE(AtPeer(b.window), kPiece);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
