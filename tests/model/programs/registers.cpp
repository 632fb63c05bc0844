// The 950's vector registers: masks, loads and stores of each kind, casts and reductions.
#include "expect.h"

using namespace AscendC::Reg;

#define AFTER(operation, result, count, expected) \
    operation;                                    \
    PipeBarrier<PIPE_ALL>();                      \
    for (int i = 0; i < count; ++i) EXPECT(result[i] == (expected))

constexpr auto kUpdate = PostLiteral::POST_MODE_UPDATE;

// The last load reads past the data, and its mask keeps that out of the result.
__simd_vf__ inline void SquarePlusOne(__ubuf__ float* to, __ubuf__ float* from, uint32_t count) {
    RegTensor<float> x;
    while (count > 0) {
        const MaskReg mask = UpdateMask<float>(count);
        LoadAlign<float, kUpdate>(x, from, 64);
        Mul(x, x, x, mask);
        Adds(x, x, 1.0f, mask);
        StoreAlign<float, kUpdate>(to, x, 64, mask);
    }
}

__simd_vf__ inline void LargerOfEvenAndTwenty(__ubuf__ float* to, __ubuf__ float* from) {
    RegTensor<float> even, odd, twenty;
    MaskReg all = CreateMask<float>(), larger;
    LoadAlign<float, LoadDist::DIST_DINTLV_B32>(even, odd, from);
    LoadAlign<float, LoadDist::DIST_BRC_B32>(twenty, from + 20);
    Compare<float, CMPMODE::GT>(larger, even, twenty, all);
    Select(even, even, twenty, larger);
    Interleave(even, odd, even, odd);
    StoreAlign(to, even, all);
}

__simd_vf__ inline void BlockMaxima(__ubuf__ float* to, __ubuf__ float* from) {
    RegTensor<float> x;
    UnalignReg rest;
    for (int part = 0; part < 2; ++part) {
        LoadAlign(x, from, CreateAddrReg<float>(part, 64));
        ReduceMaxWithDataBlock(x, x, CreateMask<float>());
        StoreUnAlign(to, x, rest, 5);
    }
    StoreUnAlignPost(to, rest, 0);
}

template <class Small, SatMode saturation>
__simd_vf__ inline void Narrow(__ubuf__ uint8_t* to, __ubuf__ float* back, __ubuf__ float* from) {
    static constexpr CastTrait trait = {RegLayout::ZERO, saturation, MaskMergeMode::ZEROING,
                                        RoundMode::CAST_RINT};
    RegTensor<float> x;
    RegTensor<Small> small;
    const MaskReg eight = CreateMask<float, MaskPattern::VL8>();
    LoadAlign(x, from);
    Cast<Small, float, trait>(small, x, eight);
    StoreAlign<uint8_t, StoreDist::DIST_PACK4_B32>(to, (RegTensor<uint8_t>&)small, eight);
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    LoadAlign<uint8_t, LoadDist::DIST_UNPACK4_B8>((RegTensor<uint8_t>&)small, to);
    Cast<float, Small, trait>(x, small, eight);
    StoreAlign(back, x, eight);
}

VECTOR_KERNEL kernel() {
    const auto x = (__ubuf__ float*)1024, z = (__ubuf__ float*)2048;
    const auto bytes = (__ubuf__ uint8_t*)4096;
    for (int i = 0; i < 130; ++i) x[i] = i, z[i] = -1;
    z[130] = -1;
    PipeBarrier<PIPE_ALL>();
    AFTER(asc_vf_call<SquarePlusOne>(z, x, 130), z, 131, i < 130 ? i * i + 1 : -1);
    AFTER(LargerOfEvenAndTwenty(z, x), z, 64, i % 2 || i > 20 ? i : 20);
    AFTER(BlockMaxima(z, x), z, 10, i / 5 * 64 + i % 5 * 8 + 7);

    const float numbers[] = {1, -1.0625f, 1.1875f, 448, 1e5f, 0.001953125f, 0, 0.3f};
    const uint8_t e4m3[] = {0x38, 0xb8, 0x3a, 0x7e, 0x7e, 0x01, 0, 0x2a},
                  e5m2[] = {0x3c, 0xbc, 0x3d, 0x5f, 0x7c, 0x18, 0, 0x35};
    const float rounded[] = {1, -1, 1.25f, 448, 448, 0.001953125f, 0, 0.3125f};
    for (int i = 0; i < 8; ++i) x[i] = numbers[i];
    PipeBarrier<PIPE_ALL>();
    AFTER((Narrow<fp8_e5m2_t, SatMode::NO_SAT>(bytes, z, x)), bytes, 8, e5m2[i]);
    AFTER((Narrow<fp8_e4m3fn_t, SatMode::SAT>(bytes, z, x)), bytes, 8, e4m3[i]);
    AFTER(, z, 8, rounded[i]);
    printf("finished\n");
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(); }
