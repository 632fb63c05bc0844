// The second load is served from the line that the first one cached.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    GlobalTensor<int32_t> shared = Global<int32_t>(b.output);
    if (GetBlockIdx() == 1) shared.GetValue(0);
    SyncAll();
    if (GetBlockIdx() == 0) {
        shared.SetValue(0, 42);  // error: stale-load
        FlushLine(shared);
    }
    SyncAll();
    if (b.fixed) FlushLine(shared);
    if (GetBlockIdx() == 1) shared.GetValue(0);  // error: stale-load
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
