// A raw store is one element past the buffer.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* words = (__gm__ int32_t*)b.output;
    words[kBufferBytes / 4 - b.fixed] = 1;  // error: global-bounds
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
