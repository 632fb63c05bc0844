// Ids 6 and 7 are reserved, and the compiler's auto-sync adds flags on the scalar unit's edges.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const int id = b.fixed ? 5 : 7;
    SetFlag<HardEvent::V_S>(id);      // error: event-id
    WaitFlag<HardEvent::V_S>(id);     // error: event-id
    SetFlag<HardEvent::V_MTE3>(id);   // warning: event-id
    WaitFlag<HardEvent::V_MTE3>(id);  // warning: event-id

    TPipe pipe;
    for (int count = 0; count < 8; ++count) {
        const TEventID given = pipe.AllocEventID<HardEvent::MTE2_V>();
        SetFlag<HardEvent::MTE2_V>(given);
        WaitFlag<HardEvent::MTE2_V>(given);
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
