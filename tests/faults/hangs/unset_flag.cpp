// The wait names another id than the set.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
    WaitFlag<HardEvent::MTE2_V>(b.fixed ? EVENT_ID0 : EVENT_ID1);  // error: unset-flag
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
