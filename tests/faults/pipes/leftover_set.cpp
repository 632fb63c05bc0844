// The kernel returns with a flag still set.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    SetFlag<HardEvent::MTE3_MTE2>(EVENT_ID1);  // error: leftover-set
    if (b.fixed) WaitFlag<HardEvent::MTE3_MTE2>(EVENT_ID1);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
