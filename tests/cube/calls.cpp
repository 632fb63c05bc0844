// Each family of the cube's calls, in the order in which test_against_numpy.py expects the results.
#include "c_api/asc_simd.h"
#include "steps.h"

using P = TPosition;

// Bit 46 asks for int8_t, and bits 37 to 45 hold an offset of -3. The rest is the float 2^-10.
constexpr uint64_t kFactor = uint64_t{1} << 46 | uint64_t{509} << 37 | 0x3a800000;
inline constexpr FixpipeConfig kRowsInUb = {CO2Layout::ROW_MAJOR, true};

template <class T, class Bias>
__aicore__ void WithBias(Steps& s, Input input, Input bias) {
    const uint16_t units = kSide * sizeof(Bias) / (kIs950 ? 32 : 64);
    DataCopy(At<SumOf<T>>(P::C2, 256), s.Row<Bias>(bias, kSide), DataCopyParams(1, units, 0, 0));
    const LocalTensor<T> left = s.Left<T>(input), right = s.Right<T>(input);
    s.Next();
    Mmad(At<SumOf<T>>(P::CO1), left, right, At<SumOf<T>>(P::C2, 256),
         {kM, kSide, kSide, 0, false, false});
    s.Store<SumOf<T>>();
}

template <class T, class U>
__aicore__ void Scaled(Steps& s, bool transposes) {
    const auto scales = s.Row<fp8_e8m0_t>(kScales, 128);
    LoadData(At<T>(P::A2), s.Staged<T>(kBytes, kM), scales, {0, 0, 2, 1, 2, 2, false, 0},
             {0, 0, 2, 1, 1, 1});
    LoadData(At<U>(P::B2), s.Staged<U>(kBytes, kSide), scales, {0, 0, 4, 1, 4, 4, transposes, 0},
             {0, 0, 4, 1, 1, 1});
    s.Multiply<T, U>();
}

__aicore__ void Products(Steps& s) {
    s.Product<float>(kFloats);
    SetHF32Mode(HF32Mode::ENABLE);
    s.Multiply<float>();
    SetHF32TransMode(HF32TransMode::NEAREST_ZERO);
    s.Multiply<float>();
    SetHF32TransMode(HF32TransMode::NEAREST_EVEN);
    SetHF32Mode(HF32Mode::DISABLE);
    s.Product<int8_t>(kBytes);
    WithBias<half, float>(s, kHalves, kFloats);
    WithBias<half, half>(s, kHalves, kHalves);
    WithBias<int8_t, int32_t>(s, kBytes, kInts);
    if (kIs950) {
        s.Product<hifloat8_t>(kSmallCodes);
        Scaled<fp4x2_e2m1_t, fp4x2_e1m2_t>(s, false);
        return;
    }
    s.Product<int4b_t>(kBytes);
    // The first four fractals of the bytes stand for 64 by 64.
    s.Left<int8_t>(kBytes);
    const auto indices = s.Row<uint8_t>(kIndices, 512);
    LoadDataWithSparse(At<int8_t>(P::B2), s.Staged<int8_t>(kBytes, kSide), indices,
                       {0, 4, 0, 0, 0, false, 0});
    s.Next();
    MmadWithSparse(At<int32_t>(P::CO1), At<int8_t>(P::A2), At<int8_t>(P::B2),
                   {kM, kSide, kSide, 0, false, true});
    s.Store<int32_t>();
}

// Each of these takes B as K by N.
template <class T>
__aicore__ void Mirrored(Steps& s, Input input) {
    s.Left<T>(input);
    LoadData(At<T>(P::B2), s.Staged<T>(input, kSide),
             LoadData2DParamsV2(0, 0, 4, kSide / kWidth<T>, 4, 4, true, 0));
    s.Multiply<T>();
}

template <class T>
__aicore__ void BySquares(Steps& s, Input input) {
    s.Left<T>(input);
    const LocalTensor<T> from = s.Staged<T>(input, kSide);
    const uint16_t squares = kSide / kWidth<T>, fractals = kWidth<T> / 16;
    for (uint16_t row = 0; row < squares; ++row) {
        LoadDataWithTranspose(At<T>(P::B2)[row * kWidth<T> * kSide], from,
                              LoadData2dTransposeParams(row, squares, squares, fractals - 1, 0));
    }
    s.Multiply<T>();
}

template <class T>
__aicore__ LoadData3DParamsV2<T> AsMatrix(uint16_t rows, uint16_t taken, uint16_t columns) {
    LoadData3DParamsV2<T> params;
    params.l1H = 1;
    params.l1W = rows;
    params.channelSize = kSide;
    params.mExtension = taken;
    params.kExtension = columns;
    params.enTranspose = true;
    return params;
}

// Libraries leave some members unmarked, and bring the compiler's own loads.
template <class T>
struct ByTheCompilersLoad {
    int Fractals() const { return kSide / 16; }
    __aicore__ void Run(Steps& s) {
        s.Left<T>(kBytes);
        s.Staged<T>(kBytes, kSide);
        assert(s.In<T>(kBytes).template ReinterpretCast<half>()[1].GetPhyAddr() ==
               s.In<half>(kBytes).GetPhyAddr(1));
        load_cbuf_to_cb((__cb__ T*)0, (__cbuf__ T*)0, 0, 0, Fractals(), 2, 4, 4, true);
        s.Multiply<T>();
    }
};

__aicore__ void Transposes(Steps& s) {
    BySquares<half>(s, kHalves);
    BySquares<int8_t>(s, kBytes);
    // Both operands have 40 rows along K, which is an odd number of fractals of float.
    LoadData(At<float>(P::A2), s.Staged<float>(kFloats, kSide), AsMatrix<float>(kSide, 40, kM));
    LoadData(At<float>(P::B2), At<float>(P::A1), AsMatrix<float>(kSide, 40, kSide));
    MmadParams params(kM, kSide, 40, 0, false, true);
    params.kDirectionAlign = !kIs950;
    s.Multiply<float>(params);
    if (!kIs950) return BySquares<int4b_t>(s, kBytes);
    Mirrored<float>(s, kFloats);
    Mirrored<int8_t>(s, kBytes);
    ByTheCompilersLoad<int8_t>().Run(s);
    Scaled<fp4x2_e2m1_t, fp4x2_e2m1_t>(s, true);
}

// A filter of 3 by 1, with a stride of 2 across and a dilation of 2 down, on 5 by 9 of 20 channels.
__aicore__ void Convolution(Steps& s) {
    const uint8_t pads[] = {1, 1, 2, 2};
    s.Right<half>(kHalves);
    LoadData(
        At<half>(P::A2), s.Row<half>(kHalves, 1024),
        LoadData3DParamsV2<half>(pads, 5, 9, 20, 60, 30, 0, 0, 2, 1, 1, 3, 1, 2, false, false, 7));
    s.Multiply<half>({30, kSide, 60, 0, false, true});
}

// The input is taken for fractals. A 910B can load them straight to L0.
__aicore__ void FromGlobalMemory(Steps& s) {
    const LoadData2DParams all(0, 16, 1, 0, 0, false, 0);
    s.Left<half>(kHalves);
    s.Next();
    if (kIs950) {
        LoadData(At<half>(P::B1), s.In<half>(kHalves),
                 LoadData2DParamsV2(0, 0, 4, 4, 4, 4, false, 0));
        s.Next();
        LoadData(At<half>(P::B2), At<half>(P::B1), all);
    } else {
        LoadData(At<half>(P::B2), s.In<half>(kHalves), all);
    }
    s.Multiply<half>();
}

// Each load takes two runs of 16 rows that lie 32 apart: from row 0, and then from row 16.
__aicore__ void Repeats(Steps& s) {
    s.Right<half>(kHalves);
    s.Next();
    LoadData3DParamsV2<half> rows = AsMatrix<half>(kSide, 16, kSide);
    rows.enTranspose = false;
    if (kIs950) {
        SetLoadDataRepeatWithStride({2, 2, 0, 2});
        LoadDataWithStride(At<half>(P::A2), At<half>(P::A1), rows);
    } else {
        SetLoadDataRepeat({2, 2, 0});
        LoadData(At<half>(P::A2), At<half>(P::A1), rows);
    }
    s.Multiply<half>();
    LoadData3DParamsV2Pro packed;
    packed.channelSize = kSide;
    packed.extConfig = uint64_t{16} << 48 | 16 << 16 | kSide;
    LoadData(At<half>(P::A2), At<half>(P::A1), packed);
    SetLoadDataRepeat({0, 1, 0});
    s.Multiply<half>();
}

// B has 48 columns. Each load turns 64, and the next overwrites the last 16 with no barrier.
__aicore__ void DroppedFractal(Steps& s) {
    s.Left<int8_t>(kBytes);
    const auto from = s.Staged<int8_t>(kBytes, kSide);
    for (uint32_t part = 0; part < 2; ++part)
        LoadData(At<int8_t>(P::B2, part * 3 * 512), from,
                 LoadData2DParamsV2(2 * part, 0, 2, 2, 4, 3, true, 0));
    s.Next();
    Mmad(At<int32_t>(P::CO1), At<int8_t>(P::A2), At<int8_t>(P::B2),
         {kM, 48, kSide, 0, false, true});
    Fixpipe(s.Out<int32_t>(), At<int32_t>(P::CO1), FixpipeParamsV220(48, kM, kM, 48, false));
}

template <class T, class U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR>
__aicore__ void Quantised(Steps& s, QuantMode_t mode, uint16_t columns = kSide,
                          uint32_t stride = kSide, uint64_t factor = kFactor) {
    const FixpipeParamsV220 params(columns, kM, kM, stride, false, mode, factor, 1, 0, 0, 0,
                                   mode == NoQuant);
    Fixpipe<T, U, kConfig>(s.Out<T>(), At<U>(P::CO1), params);
}

__aicore__ void WaysOut(Steps& s) {
    s.Product<int8_t>(kBytes);
    Quantised<half, int32_t>(s, DEQF16);
    // Bit 36 asks a 910B to shift the sums first, by one more than bits 32 to 35 say.
    Quantised<half, int32_t>(s, DEQF16, kSide, kSide, kFactor | uint64_t{0x11} << 32);
    Quantised<int8_t, int32_t>(s, REQ8);
    Quantised<int8_t, int32_t, CFG_NZ>(s, REQ8, 48, kIs950 ? 32 * kM : kM);
    const auto factors = s.Row<uint64_t>(kFactors, kSide);
    FixpipeParamsV220 params(kSide, kM, kM, kSide, true);
    params.quantPre = VDEQF16;
    Fixpipe(s.Out<half>(), At<int32_t>(P::CO1), factors, params);
    DataCopy(At<uint64_t>(P::C2PIPE2GM, 128), factors, kSide);
    SetFixPipeConfig(At<uint64_t>(P::C2PIPE2GM, 128));
    DataCopy(s.Out<uint8_t>(), At<int32_t>(P::CO1),
             DataCopyCO12DstParams(kSide, kM, kSide, kM, VREQ8, 0, false, true));

    s.Product<half>(kHalves);
    Quantised<float, float, CFG_NZ>(s, NoQuant, 24, kIs950 ? 8 * kM : kM);
    // The two halves of the columns, as two matrices, added twice.
    const auto sum = s.Out<float>();
    SetAtomicAdd<float>();
    for (int time = 0; time < 2; ++time)
        Fixpipe(sum, At<float>(P::CO1),
                FixpipeParamsV220(32, kM, kM, 32, false, NoQuant, 0, 2, kIs950 ? 64 : 4, 1024, 0));
    SetAtomicNone();
    // By way of L1, the result is the next product's left operand.
    params = FixpipeParamsV220(kSide, kM, kM, kIs950 ? 16 * kM : kM, false);
    params.quantPre = F322F16;
    Fixpipe<half, float, CFG_NZ>(At<half>(P::A1), At<float>(P::CO1), params);
    s.Next();
    LoadData3DParamsV2<half> whole = AsMatrix<half>(kM, kM, kSide);
    whole.enTranspose = false;
    LoadData(At<half>(P::A2), At<half>(P::A1), whole);
    s.Multiply<half>();
    if (!kIs950) return;
    s.Product<half>(kHalves);
    Quantised<fp8_e4m3fn_t, float>(s, QF322FP8_PRE);
    Quantised<hifloat8_t, float>(s, QF322HIF8_PRE);
    FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> columns(kSide, kM, kM, kM);
    columns.params.srcNzC0Stride = 1;
    Fixpipe<float, float, CFG_COLUMN_MAJOR>(s.Out<float>(), At<float>(P::CO1), columns);
}

// A product with a bias, whose B is given as K by N.
__aicore__ void ByTheCInterface(Steps& s) {
    __cbuf__ half l1[kSide * kSide];
    __cbuf__ half bias[kSide];
    const auto input = (__gm__ half*)s.buffers.input;
    s.Next(false);
    asc_set_gm2l1_nz_para(uint64_t{kSide} << 32 | 1 << 16 | 1);
    asc_copy_gm2l1_nd2nz(l1, input, kSide * sizeof(half), 0, kSide, kSide, 0, false);
    asc_copy_gm2l1_align(bias, input, 1, 40 * sizeof(half), 0, 0, true, 0, 0, 0);
    asc_fill_value_config rest;
    rest.repeat = rest.blk_num = 1;
    asc_fill_l1(bias + 48, half(5), rest);
    asc_sync_notify(PIPE_MTE2, PIPE_MTE1, 0);
    asc_sync_wait(PIPE_MTE2, PIPE_MTE1, 0);
    asc_copy_l12l0a((__ca__ half*)0, l1, 0, 0, 2, 4, 4, 2);
    asc_copy_l12l0b_transpose((__cb__ half*)0, l1, 0, 0, 4, 4, 4, 4);
    asc_copy_l12bt(128, bias, 1, 1, 4, 0, 0);
    asc_sync();
    asc_mmad((__cc__ float*)(uint64_t{128} << 32), (__ca__ half*)0, (__cb__ half*)0, kM, kSide,
             kSide, 0, true, true, false);
    asc_set_l0c2gm_nz2nd(1, 0, 0);
    asc_copy_l0c2gm(s.Out<float>().GetPhyAddr(0), (__cc__ float*)0, kSide, kM, kSide, kM, 0, 0, 0,
                    NoQuant, 0, false, true, NoConv, 0, false, 0, false, false, false, false);
}

// The vector cores bring A to L1, half of K each, and take half of the result's rows each.
__aicore__ void BetweenCores(Steps& s) {
    constexpr uint16_t kLoaded = 1, kMultiplied = 2, kCopied = 3;
    if ASCEND_IS_AIV {
        const uint32_t part = GetSubBlockIdx();
        DataCopy(At<half>(P::VECIN), s.In<half>(kHalves)[part * 32],
                 Nd2NzParams(1, kM, 32, 0, kSide, kM, 1, 0));
        PipeBarrier<PIPE_ALL>();
        DataCopy(At<half>(P::A1, 8 * kSlot)[part * 32 * kM], At<half>(P::VECIN), 32 * kM);
        CrossCoreSetFlag<2, PIPE_MTE3>(kLoaded);
        CrossCoreWaitFlag(kMultiplied);
        asc_copy_ub2gm_align(
            (__gm__ float*)(s.buffers.output + (kSlots - 1) * kSlot) + part * 16 * kSide,
            (__ubuf__ float*)0, 16, kSide * sizeof(float), 0, kSide * sizeof(float),
            kSide * sizeof(float));
        CrossCoreWaitFlag(kCopied);
        if (part == 1)
            DataCopy(Global<half>(s.buffers.output + (kSlots - 2) * kSlot),
                     At<half>(P::VECIN, kSlot), kSide);
        return;
    }
    CrossCoreWaitFlag(kLoaded);
    DataCopyL1ToUB<half, 1>(At<half>(P::VECIN, kSlot), s.Row<half>(kHalves, kSide), kSide);
    CrossCoreSetFlag<2, PIPE_MTE1>(kCopied);
    s.Right<half>(kHalves);
    LoadData(At<half>(P::A2), At<half>(P::A1, 8 * kSlot),
             LoadData2DParamsV2(0, 0, 2, 4, 2, 2, false, 0));
    s.Multiply<half>();
    FixpipeParamsArch3510<> params(kSide, kM, kM, kSide);
    params.dualDstCtl = 1;
    Fixpipe<float, float, kRowsInUb>(At<float>(P::VECIN), At<float>(P::CO1), params);
    CrossCoreSetFlag<2, PIPE_FIX>(kMultiplied);
}

// Libraries launch overloads of one template, so this program has two.
template <bool kHasPartners>
__global__ __mix__(1, 2) void kernel(Buffers) {}

template <bool kHasPartners>
__global__ __mix__(1, 2) void kernel(Buffers buffers, bool queues) {
    Steps s{buffers, queues};
    if ASCEND_IS_AIC {
        Products(s);
        Transposes(s);
        Convolution(s);
        FromGlobalMemory(s);
        Repeats(s);
        if (kIs950) DroppedFractal(s);
        WaysOut(s);
        if (kIs950) ByTheCInterface(s);
    }
    if (kHasPartners && kIs950) BetweenCores(s);
    s.Next(false);
}

void Run(Rank& rank) {
    for (const bool queues : {false, true}) {
        RunOnFiles(rank, queues ? "queued" : "outputs", [&](Buffers buffers) {
            kernel<true><<<1, nullptr, rank.stream>>>(buffers, queues);
        });
    }
}
