// A tensor is returned to a queue that it did not come from.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> first, second;
    pipe.InitBuffer(first, 1, 1024);
    pipe.InitBuffer(second, 1, 1024);
    LocalTensor<float> tile = first.AllocTensor<float>();
    (b.fixed ? first : second).FreeTensor(tile);  // error: queue-misuse
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
