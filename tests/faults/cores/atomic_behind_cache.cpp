// A scalar atomic goes past its own core's cache.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    GlobalTensor<int32_t> counter = Global<int32_t>(b.output);
    counter.GetValue(0);
    AtomicAdd((__gm__ int32_t*)b.output, 1);  // error: stale-load
    if (b.fixed) FlushLine(counter);
    counter.GetValue(0);  // error: stale-load
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
