// A fifth double-buffered queue at one position.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queues[5];
    for (int index = 0; index < (b.fixed ? 4 : 5); ++index) {
        pipe.InitBuffer(queues[index], 2, 1024);  // error: too-many-buffers
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
