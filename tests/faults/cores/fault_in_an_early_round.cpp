// The checker forgets the accesses that everyone is ordered after. Each of these buffers is
// used in so many pieces that it would, but someone is not ordered, or keeps a line.
// options: --schedules 2
#include "../polls/polling.h"

constexpr int kPieces = 900, kPiece = 64;

VECTOR_KERNEL read_pieces(GM_ADDR buffer) {
    for (int piece = 0; piece < kPieces; ++piece) {
        LOAD(buffer + piece * kPiece, kPiece);  // error: memory-race
    }
}

VECTOR_KERNEL read_under_the_host(GM_ADDR buffer) {
    for (int piece = 0; piece < kPieces; ++piece) {
        LOAD(buffer + piece * kPiece, kPiece);  // error: host-race
    }
}

// Goes on only when nothing else can.
__aicore__ inline void Dawdle() {
    for (int step = 0; step < 300000; ++step) GetSystemCycle();
}

VECTOR_KERNEL overwrite_late(GM_ADDR buffer, GM_ADDR input) {
    LOAD(input, kPiece);
    Dawdle();
    STORE(buffer, kPiece);  // error: memory-race
}

VECTOR_KERNEL keep_a_line(GM_ADDR buffer, GM_ADDR input, bool fixed) {
    const uint8_t before = Global(buffer).GetValue(0);
    LOAD(input, kPiece);
    for (int piece = 0; piece < kPieces; ++piece)
        STORE(buffer + piece * kPiece, kPiece);  // error: stale-load
    if (fixed) FlushLine(Global(buffer));
    Tile().SetValue(0, before + Global(buffer).GetValue(0));  // error: stale-load
}

void Run(Rank& rank) {
    const Buffers& b = rank.buffers;
    aclrtStream other = nullptr;
    CHECK(aclrtCreateStream(&other));

    // Another stream.
    GM_ADDR buffer = FilledBuffer(0);
    read_pieces<<<1, nullptr, rank.stream>>>(buffer);
    overwrite_late<<<1, nullptr, b.fixed ? rank.stream : other>>>(buffer, b.input);
    CHECK(aclrtSynchronizeStream(rank.stream));
    CHECK(aclrtSynchronizeStream(other));

    // The host, which waits for the wrong stream.
    buffer = FilledBuffer(0);
    overwrite_late<<<1, nullptr, other>>>(b.output, b.input);
    read_under_the_host<<<1, nullptr, rank.stream>>>(buffer);
    CHECK(aclrtSynchronizeStream(other));
    if (b.fixed) CHECK(aclrtSynchronizeStream(rank.stream));
    CHECK(aclrtMemset(buffer, kPiece, 0, kPiece));  // error: host-race
    CHECK(aclrtSynchronizeStream(rank.stream));

    // The core's own cache.
    keep_a_line<<<1, nullptr, rank.stream>>>(FilledBuffer(0), b.input, b.fixed);
    CHECK(aclrtSynchronizeStream(rank.stream));
    CHECK(aclrtDestroyStream(other));
}
