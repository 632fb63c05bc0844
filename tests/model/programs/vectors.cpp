// Vector operations beyond the arithmetic of the collectives, with types that both chips have.
#include <cmath>

#include "expect.h"

// Runs the operation, and checks every one of the first `count` elements of its result.
#define AFTER(operation, result, count, expected) \
    operation;                                    \
    PipeBarrier<PIPE_ALL>();                      \
    for (int i = 0; i < count; ++i) EXPECT(std::abs(result.GetValue(i) - (expected)) < 1e-4)

VECTOR_KERNEL kernel() {
    LocalMemAllocator<> ub;
    const auto x = ub.Alloc<float>(256), y = ub.Alloc<float, 256>(), z = ub.Alloc<float>(256);
    const auto n = ub.Alloc<int16_t>(128), m = ub.Alloc<int16_t>(128);
    const auto h = ub.Alloc<TPosition::VECOUT, half>(256);
    const auto bits = ub.Alloc<uint8_t>(32);
    EXPECT(ub.GetCurAddr() == 4128);

    AFTER(CreateVecIndex(x, 1.0f, 256), x, 256, i + 1);
    AFTER(Adds(y, x, -100.0f, 64, 4, {}), y, 256, i - 99);
    AFTER(Div(z, y, x, 256), z, 256, (i - 99.0) / (i + 1));
    AFTER(Exp(z, z, 256), z, 256, __builtin_exp((i - 99.0) / (i + 1)));
    AFTER(Abs(z, y, 256), z, 256, std::abs(i - 99));
    AFTER(Relu(z, y, 256), z, 256, i > 99 ? i - 99 : 0);
    AFTER(Ln(z, x, 256), z, 256, std::log(i + 1));
    AFTER(Sqrt(z, x, 64, 4, {1, 1, 8, 8}), z, 256, std::sqrt(i + 1));
    AFTER(Rsqrt(z, x, 256), z, 256, 1 / std::sqrt(i + 1));
    AFTER(Reciprocal(z, x, 256), z, 256, 1.0 / (i + 1));

    AFTER(CreateVecIndex(n, int16_t{-64}, 128), n, 128, i - 64);
    AFTER(ShiftRight(m, n, int16_t{2}, 128), m, 128, (i - 64) >> 2);
    AFTER(ShiftLeft(m, n, int16_t{1}, 128), m, 128, (i - 64) * 2);
    AFTER(And(m, m, n, 128), m, 128, (i - 64) * 2 & (i - 64));
    AFTER(Not(m, m, 128), m, 128, ~((i - 64) * 2 & (i - 64)));
    AFTER(Or(m, m, n, 128), m, 128, ~((i - 64) * 2 & (i - 64)) | (i - 64));

    // Masks and strides.
    uint64_t odd[2] = {0xaaaaaaaaaaaaaaaa, 0};
    AFTER(Duplicate(z, 0.0f, 256), z, 256, 0);
    AFTER(Duplicate(z, 5.0f, odd, 2, 1, 16), z, 256, i % 2 && i % 128 < 64 ? 5 : 0);
    AFTER(Mul(z, x, y, 16, 1, {1, 2, 1, 8, 8, 8}), z, 16, (i + i / 8 * 8 + 1) * (i - 99));
    AFTER(Duplicate(z, 0.0f, 64), z, 64, 0);
    AFTER(Add(z, x, z, 64, 4, {1, 1, 1, 0, 8, 0}), z, 64, 4 * (i + 1) + 6 * 64);
    AFTER(Cast(h, y, RoundMode::CAST_RINT, 64, 4, {1, 1, 4, 8}), h, 256, i - 99);

    AFTER(ReduceSum(z, x, z, 200), z, 1, 200 * 201 / 2);
    AFTER(ReduceMin(z, y, z[64], 200), z, 1, -99);
    AFTER(ReduceMax(z, y, z[64], 200, true), z, 1, 100);
    EXPECT(z.ReinterpretCast<uint32_t>().GetValue(1) == 199);
    AFTER(CompareScalar(bits, y, 0.0f, CMPMODE::LT, 128), bits, 16, i < 12 ? 255 : i == 12 ? 7 : 0);
    AFTER(Select(z, bits, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, 128), z, 128, i < 99 ? i + 1 : i - 99);
    AFTER(Compare(bits, z, x, CMPMODE::NE, 128), bits, 16, i < 12 ? 0 : i == 12 ? 248 : 255);
    AFTER(Select(z, bits, x, -1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 128), z, 128, i < 99 ? -1 : i + 1);

    // Past what a TPipe hands out on a 910B, where SHMEM's own examples put data.
    auto* high = (__ubuf__ float*)(191 << 10);
    const int64_t began = GetSystemCycle();
    *high = 3;
    set_flag(PIPE_S, PIPE_V, EVENT_ID0);
    wait_flag(PIPE_S, PIPE_V, EVENT_ID0);
    AFTER(Muls(z, LocalTensor<float>(TPosition::VECIN, 191 << 10, 8), 2.0f, 1), z, 1, 6);
    EXPECT(GetSystemCycle() > began && get_block_idx() == 0);
    printf("finished\n");
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(); }
