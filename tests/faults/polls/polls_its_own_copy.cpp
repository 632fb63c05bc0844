// A core may wait for its own copy as for any other. One look is no wait, and orders nothing.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<int32_t> sent = Tile<int32_t>(4096);
    Duplicate(sent, 7, 8);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global<int32_t>(b.window), sent, 8);  // error: pipe-race
    do {
        DataCopy(Tile(), Global(b.window), 32);  // error: pipe-race
        Order<HardEvent::MTE2_S>();
    } while (b.fixed && WORD(0) != 7);
    Duplicate(sent, 0, 8);  // error: pipe-race
    Order<HardEvent::V_MTE3>();
    DataCopy(Global<int32_t>(b.window), sent, 8);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
