// CumSum works in the UB behind the TPipe's buffers, and so destroys a tensor that was placed there.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, b.fixed ? 8192 : 4096);
    const LocalTensor<float> x = buffer.Get<float>(), mine = Tile<float>(4096);
    Duplicate(x, 1.0f, 64);
    Duplicate(mine, 2.0f, 8);
    CumSum(x[512], x[768], x, {8, 8});  // error: never-written
    Order<HardEvent::V_MTE3>();
    DataCopy(Global<float>(b.output), mine, 8);  // error: never-written
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
