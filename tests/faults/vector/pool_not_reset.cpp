// Two pools share their memory, and the second is filled while the first's work is under way.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> first, second;
    TQue<TPosition::VECIN, 1> early, late;
    TBuf<> result, extra;
    pipe.InitBuffer(result, 256);
    pipe.InitBufPool(first, 256);
    pipe.InitBufPool(second, 256, first);
    first.InitBuffer(early, 1, 256);
    LocalTensor<float> x = early.AllocTensor<float>();
    DataCopy(x, Global<float>(b.input), 64);  // error: pipe-race
    early.EnQue(x);
    x = early.DeQue<float>();
    Abs(result.Get<float>(), x, 64);  // error: pipe-race
    early.FreeTensor(x);
    if (b.fixed) first.Reset();
    second.InitBuffer(late, 1, 256);
    x = late.AllocTensor<float>();
    DataCopy(x, Global<float>(b.input), 64);  // error: pipe-race
    late.FreeTensor(x);
    if (b.fixed) second.Reset();
    second.InitBuffer(extra, 32);  // error: local-overflow
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
