// The mask register, gathers, fused steps and partial reductions, with types that both chips have.
#include "expect.h"

// Runs the operation, and checks every one of the first `count` elements of its result.
#define AFTER(operation, result, count, expected) \
    operation;                                    \
    PipeBarrier<PIPE_ALL>();                      \
    for (int i = 0; i < count; ++i) EXPECT(result.GetValue(i) == (expected))

using Floats = LocalTensor<float>;

__aicore__ void Masks(Floats x, Floats z) {
    AFTER(Duplicate(z, -1.0f, 256), z, 256, -1);
    SetVectorMask<float>(0, 0b101);
    AFTER((Adds<float, false>(z, x, 0.5f, MASK_PLACEHOLDER, 2, {})), z, 256,
          i < 128 && (i % 64 == 0 || i % 64 == 2) ? i + 0.5f : -1);

    AFTER(Duplicate(z, -1.0f, 256), z, 256, -1);
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(150);
    AFTER((Add<float, false>(z, x, x, MASK_PLACEHOLDER, 1, {})), z, 256, i < 150 ? 2 * i : -1);
    AFTER(Muls(z, x, 3.0f, 70, 1, {}), z, 256, i < 70 ? 3 * i : i < 150 ? 2 * i : -1);
    InitSocState();
    AFTER((Muls<float, false>(z, x, 5.0f, MASK_PLACEHOLDER, 4, {})), z, 256, 5 * i);
}

__aicore__ void Moves(Floats x, Floats z, LocalTensor<uint32_t> words) {
    AFTER(Copy(z, x, 16, 2, {1, 2, 2, 8}), z, 32, i / 16 * 64 + i / 8 % 2 * 16 + i % 8);
    // Padding that nothing wrote may be copied along.
    words.SetValue(0, 9);
    PipeBarrier<PIPE_ALL>();
    AFTER(Copy(words[8], words, 8, 1, {1, 1, 8, 8}), words[8], 1, 9);
    AFTER(Brcb(z, x[8], 2, {1, 8}), z, 128, 8 + i / 8);

    for (int i = 0; i < 16; ++i) words.SetValue(i, 4 * (100 - 3 * i));
    PipeBarrier<PIPE_ALL>();
    AFTER(Gather(z, x, words, 8, 16), z, 16, 102 - 3 * i);

    uint64_t kept = 0;
    AFTER(GatherMask(z, x, 2, false, 0, {1, 2, 8, 0}, kept), z, 64, 2 * i + 1);
    EXPECT(kept == 64);
    AFTER(GatherMask(z, x, 5, true, 8, {1, 3, 4, 0}, kept), z, 6, i / 2 * 32 + i % 2 * 4 + 2);
    EXPECT(kept == 6);
    words.SetValue(0, 0x80000002);
    words.SetValue(1, 0xff);
    PipeBarrier<PIPE_ALL>();
    AFTER(GatherMask(z, x, words, true, 33, {1, 2, 8, 0}, kept), z, 6, i / 3 * 64 + (i % 3 ? 30 + i % 3 : 1));
    EXPECT(kept == 6);
}

__aicore__ void Fused(Floats x, Floats y, Floats z, LocalTensor<half> h) {
    AFTER(Adds(y, x, -100.0f, 256), y, 256, i - 100);
    AFTER(LeakyRelu(z, y, 0.25f, 200), z, 200, i < 100 ? (i - 100) / 4.0f : i - 100);
    AFTER(AddRelu(z, x, y, 256), z, 256, i < 50 ? 0 : 2 * i - 100);
    AFTER(SubRelu(z, y, x, 64, 4, {}), z, 256, 0);
    AFTER(MulAddDst(z, x, y, 256), z, 256, i * (i - 100));
    AFTER(Cast(h, x, RoundMode::CAST_NONE, 256), h, 256, i);
    AFTER(Axpy(z, h, half(2), 130), z, 256, i * (i - 100) + (i < 130 ? 2 * i : 0));
}

__aicore__ void Reductions(Floats x, Floats work, Floats z) {
    const auto indices = z.ReinterpretCast<uint32_t>();
    AFTER(BlockReduceSum(z, x, 2, 64, 1, 1, 8), z, 16, 64 * i + 28);
    AFTER(BlockReduceMax(z, x, 1, 12, 1, 2, 8), z, 2, i ? 19 : 7);
    AFTER(PairReduceSum(z, x, 1, 64, 1, 1, 8), z, 32, 4 * i + 1);
    AFTER(WholeReduceSum(z, x, 10, 4, 1, 1, 8), z, 4, 640 * i + 45);
    AFTER(WholeReduceMin(z, x, 64, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE), z, 4, 64 * i);
    AFTER(ReduceRepeat<ReduceType::MAX>(z, x, 20, 2, 1, 1, 8), z, 1, 19);
    EXPECT(indices.GetValue(1) == 19 && z.GetValue(2) == 83 && indices.GetValue(3) == 19);
    AFTER(ReduceSum(z, x, work, 1, 5, 1), z, 1, 80);
    AFTER(ReduceMax(z, x, work, 3, 3, 8, true), z, 1, 130);
    EXPECT(indices.GetValue(1) == 130);
    AFTER(Sum(z, x, {2, 128, 100}), z, 2, 4950 + 12800 * i);
    AFTER(CumSum(z, work, x, {2, 8}), z, 16, (i % 8 + 1) * (i / 8 * 8 + i) / 2);
    EXPECT(work.GetValue(7) == 92);
}

VECTOR_KERNEL kernel() {
    // Sum and CumSum work behind the buffers of the TPipe, so the tensors must lie within one.
    TPipe pipe;
    TBuf<> reserved;
    pipe.InitBuffer(reserved, 8192);
    LocalMemAllocator<> ub;
    const Floats x = ub.Alloc<float>(256), y = ub.Alloc<float>(256), z = ub.Alloc<float>(256);
    AFTER(CreateVecIndex(x, 0.0f, 256), x, 256, i);
    Masks(x, z);
    Moves(x, z, ub.Alloc<uint32_t>(16));
    Fused(x, y, z, ub.Alloc<half>(256));
    Reductions(x, y, z);

    EXPECT(ScalarGetSFFValue<1>(40) == 3 && ScalarGetSFFValue<0>(7) == 3 && GetSFFValue<1>(0) == -1);
    EXPECT(ScalarGetCountOfValue<0>(7) == 61 && ScalarCountLeadingZero(8) == 60 && Ceil(9, 4) == 3);
    EXPECT((ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(-2.5f) == -3));
    DumpAccChkPoint(x, 7, 8, 3);
    printf("finished\n");
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(); }
