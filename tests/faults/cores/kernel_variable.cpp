// The cores of a card share a kernel's global variables.
#include "harness.h"

__gm__ int32_t calls[4];
constexpr int32_t kSteps[] = {1, 2, 3, 4};

VECTOR_KERNEL kernel(Buffers b) {
    calls[b.fixed ? GetBlockIdx() : 0] += kSteps[GetBlockIdx()];  // error: memory-race
}

void Run(Rank& rank) { kernel<<<4, nullptr, rank.stream>>>(rank.buffers); }
