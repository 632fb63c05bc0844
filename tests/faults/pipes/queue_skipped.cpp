// The tensor is used without passing through its queue.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 2, 1024);
    LocalTensor<float> tile = queue.AllocTensor<float>();
    DataCopy(tile, Global<float>(b.input), 256);  // error: pipe-race
    if (b.fixed) {
        queue.EnQue(tile);
        tile = queue.DeQue<float>();
    }
    Muls(Tile<float>(4096), tile, 2.0f, 256);  // error: pipe-race
    queue.FreeTensor(tile);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
