// The setting outlives the kernel.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    SetAtomicAdd<float>();  // error: atomic-left-on
    if (b.fixed) SetAtomicNone();
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
