// A 910B kernel may take all 192 KiB of UB, but not if it calls Select, whose scratch is at the top.
// options: --chip 910b
#include "harness.h"

VECTOR_KERNEL selects(Buffers b) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, (b.fixed ? 184 : 192) << 10);  // error: ub-reserve
    const LocalTensor<float> values = buffer.Get<float>();
    Duplicate(values, 0.0f, 128);
    PipeBarrier<PIPE_V>();
    const LocalTensor<uint8_t> mask = values[64].ReinterpretCast<uint8_t>();
    Select(values[128], mask, values, 1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);  // error: ub-reserve
}

VECTOR_KERNEL takes_all() {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 192 << 10);
    Duplicate(buffer.Get<float>()[47 << 10], 0.0f, 1 << 10);
}

void Run(Rank& rank) {
    selects<<<1, nullptr, rank.stream>>>(rank.buffers);
    takes_all<<<1, nullptr, rank.stream>>>();
}
