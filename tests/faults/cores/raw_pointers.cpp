// Two cores store to one word through raw pointers.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* words = (__gm__ int32_t*)b.output;
    words[b.fixed ? 16 * GetBlockIdx() : 0] = 1;  // error: memory-race
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
