// There are eight ids.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    SetFlag<HardEvent::V_MTE3>(b.fixed ? 0 : 8);  // error: event-id
    WaitFlag<HardEvent::V_MTE3>(0);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
