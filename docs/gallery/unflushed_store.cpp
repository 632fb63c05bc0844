// A scalar store stays in its core's cache; a barrier does not bring it out.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    GlobalTensor<int32_t> shared = Global<int32_t>(b.output);
    if (GetBlockIdx() == 0) {
        shared.SetValue(0, 42);  // error: unflushed-store
        if (b.fixed) FlushLine(shared);
    }
    SyncAll();
    if (GetBlockIdx() == 1) printf("%d\n", shared.GetValue(0));  // error: unflushed-store
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
