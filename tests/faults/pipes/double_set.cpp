// FetchEventID reserves nothing, so both flags get one id.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    const TEventID first =
        b.fixed ? pipe.AllocEventID<HardEvent::V_MTE3>() : pipe.FetchEventID(HardEvent::V_MTE3);
    const TEventID second = pipe.FetchEventID(HardEvent::V_MTE3);
    SetFlag<HardEvent::V_MTE3>(first);   // error: double-set
    SetFlag<HardEvent::V_MTE3>(second);  // error: double-set
    WaitFlag<HardEvent::V_MTE3>(first);
    if (second != first) WaitFlag<HardEvent::V_MTE3>(second);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
