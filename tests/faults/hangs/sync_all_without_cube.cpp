// SyncAll<false> waits for cube cores that a vector kernel does not have.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    b.fixed ? SyncAll<true>() : SyncAll<false>();  // error: sync-all
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
