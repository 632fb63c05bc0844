// The tensor is used after its buffer went back to the queue.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 1024);
    LocalTensor<float> tile = queue.AllocTensor<float>();
    DataCopy(tile, Global<float>(b.input), 256);
    queue.EnQue(tile);
    tile = queue.DeQue<float>();
    if (!b.fixed) queue.FreeTensor(tile);
    Muls(Tile<float>(4096), tile, 2.0f, 256);  // error: use-after-free-tensor
    if (b.fixed) queue.FreeTensor(tile);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
