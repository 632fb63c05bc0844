// Two buffers need 32 bytes more than UB has.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 2, (124 << 10) + !b.fixed);  // error: local-overflow
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
