// A copy borrows the scratch space that V is still using.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> shared;
    pipe.InitBuffer(shared, 4096);
    const LocalTensor<float> scratch = shared.Get<float>();
    const LocalTensor<half> borrowed = shared.GetWithOffset<half>(256, 512);
    Duplicate(scratch, 0.0f, 1024);  // error: pipe-race
    if (b.fixed) Order<HardEvent::V_MTE2>();
    DataCopy(borrowed, Global<half>(b.input), 256);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
