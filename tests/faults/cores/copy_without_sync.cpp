// One core reads what another copies out, with no SyncAll.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (GetBlockIdx() == 0) {
        Duplicate(Tile<int32_t>(), 7, 256);
        Order<HardEvent::V_MTE3>();
        DataCopy(Global(b.output), Tile(), 1024);  // error: memory-race
    }
    if (b.fixed) SyncAll();
    if (GetBlockIdx() == 1) DataCopy(Tile(), Global(b.output), 1024);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
