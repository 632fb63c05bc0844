// The loop never frees, so the third allocation cannot be served.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 2, 1024);
    for (int index = 0; index < 3; ++index) {
        LocalTensor<float> tile = queue.AllocTensor<float>();  // error: queue-starved
        if (b.fixed) queue.FreeTensor(tile);
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
