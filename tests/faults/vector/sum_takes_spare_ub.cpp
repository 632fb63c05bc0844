// Sum and CumSum work in the UB behind the TPipe's buffers, where this kernel has placed a tensor.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, b.fixed ? 8192 : 4096);
    const LocalTensor<float> x = buffer.Get<float>(), mine = Tile<float>(4096);
    Duplicate(x, 1.0f, 256);
    DataCopy(mine, Global<float>(b.input), 8);  // error: pipe-race
    Sum(x[512], x, {1, 256, 256});              // error: pipe-race
    PipeBarrier<PIPE_ALL>();

    TBuf<> rest;
    pipe.InitBuffer(rest, (b.fixed ? 200 : 244) << 10);
    CumSum(x[512], x[768], x, {8, 8});  // error: local-overflow
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
