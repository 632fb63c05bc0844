// 44 elements are written, and every call works on 64. The other 20 may pass, but not decide.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<float> x = Tile<float>(), y = Tile<float>(1024), z = Tile<float>(2048);
    const LocalTensor<uint32_t> bits = Tile<uint32_t>(4096), indices = Tile<uint32_t>(5120);
    const uint32_t count = b.fixed ? 44 : 64;
    Duplicate(x, 1.0f, 44);
    Duplicate(indices, 0u, 64);
    Compares(bits, x, 0.0f, CMPMODE::GT, 64);  // error: never-written
    uint64_t kept;
    const LocalTensor<float> zeros = indices.ReinterpretCast<float>();
    GatherMask(z, zeros, bits, true, count, {1, 1, 8, 0}, kept);  // error: never-written

    LeakyRelu(y, x, 0.5f, 64);  // error: never-written
    MulAddDst(y, y, y, 64, 1, {});
    BlockReduceMax(z, y[32], 1, b.fixed ? 8 : 16, 1, 1, 8);  // error: never-written
    Select(z, bits, y, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 44);
    Order<HardEvent::V_MTE3>();
    DataCopyPad(Global<float>(b.output), z, DataCopyExtParams(1, 44 * 4, 0, 0, 0));
    PipeBarrier<PIPE_ALL>();

    // Select puts a number in place of the padding.
    Duplicate(bits, ~0u, 2);
    if (b.fixed) Duplicate(bits, 0u, 2);
    Select(z, bits, y, -1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    Sort32(y, z, indices, 2);  // error: never-written
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
