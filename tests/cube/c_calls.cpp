// The asc_ calls, in the order in which test_against_numpy.py expects the results.
#include "c_api/asc_simd.h"
#include "steps.h"

enum Layout { kRows, kColumns };
constexpr uint16_t kFilled = 1, kDelivered = 2;
// Offsets in L1. What goes to a vector core has the same offset in its UB.
constexpr uint64_t kRight = kSlot, kRow = 2 * kSlot, kPadded = 3 * kSlot, kResult = 4 * kSlot,
                   kFromUb = 5 * kSlot;

template <class T>
__aicore__ __gm__ T* In(Steps& s, Input input) {
    return (__gm__ T*)(s.buffers.input + input * kSlot);
}

__aicore__ void SetRowsInL1(uint64_t rows) { asc_set_gm2l1_nz_para(rows << 32 | 1 << 16 | 1); }

// The first rows of the input become A, and all of them the columns of B.
template <class T>
__aicore__ void Load(Steps& s, Input input) {
    constexpr uint8_t kAcross = kSide / kWidth<T>;
    SetRowsInL1(kSide);
    asc_copy_gm2l1_nd2nz_sync((__cbuf__ T*)kRight, In<T>(s, input), kSide * sizeof(T), 0, kSide,
                              kSide, 0, false);
    asc_copy_l12l0a_sync((__ca__ T*)0, (__cbuf__ T*)kRight, 0, 0, 2, kAcross, 4, 2);
    asc_copy_l12l0b_sync((__cb__ T*)0, (__cbuf__ T*)kRight, 0, 0, 4, kAcross, 4, 4);
}

template <class T, class Sum = float>
__aicore__ void Store(Steps& s, QuantMode_t mode = NoQuant, Layout layout = kRows) {
    asc_copy_l0c2gm_sync(s.Out<T>().GetPhyAddr(0), (__cc__ Sum*)0, kSide, kM,
                         layout == kRows ? kSide : kM, kM, 0, 0, 0, mode, 0, false, layout == kRows,
                         NoConv, 0, false, 0, false, false, false, layout == kColumns);
}

template <class T>
__aicore__ void Multiply(Steps& s) {
    using Sum = SumOf<T>;
    asc_mmad_sync((__cc__ Sum*)0, (__ca__ T*)0, (__cb__ T*)0, kM, kSide, kSide, 0, true, false,
                  true);
    Store<Sum, Sum>(s);
}

__aicore__ void Modes(Steps& s) {
    using Fp8 = fp8_e4m3fn_t;
    Load<Fp8>(s, kSmallCodes);
    asc_enable_hif8();
    Multiply<Fp8>(s);
    asc_enable_fp8();
    Multiply<Fp8>(s);
    const auto scales = (__cbuf__ fp8_e8m0_t*)kRow;
    asc_copy_gm2l1_align_sync(scales, In<fp8_e8m0_t>(s, kScales), 1, 128, 0, 0, false, 0, 0, 0);
    asc_copy_l12l0a_mx_sync(0, scales, 0, 0, 2, 1, 1, 1);
    asc_copy_l12l0b_mx_sync(0, scales, 0, 0, 4, 1, 1, 1);
    asc_mmad_mx_sync((__cc__ float*)0, (__ca__ Fp8*)0, (__cb__ Fp8*)0, kM, kSide, kSide, 0, true,
                     false, true);
    Store<float>(s);

    Load<float>(s, kFloats);
    asc_enable_hf32();
    const int64_t ties_to_even = asc_get_ctrl();
    asc_enable_hf32_trans(1);
    Multiply<float>(s);
    asc_set_ctrl(ties_to_even);
    Multiply<float>(s);
    asc_set_fp32_mode();
    Multiply<float>(s);
}

__aicore__ void Factors(Steps& s) {
    Load<int8_t>(s, kBytes);
    Multiply<int8_t>(s);
    asc_set_l0c_copy_prequant(0x3a800000);  // The float 2^-10.
    Store<half, int32_t>(s, DEQF16);
    asc_copy_gm2l1_align_sync((__cbuf__ uint8_t*)kRow, In<uint8_t>(s, kFactors), 1, 512, 0, 0,
                              false, 0, 0, 0);
    asc_copy_l12fb((__fbuf__ void*)256, (__cbuf__ void*)kRow, 2, 4, 0, 0);
    asc_set_l0c2gm_config(0, 2, false);
    Store<half, int32_t>(s, VDEQF16);
}

// A is the transpose of the input: first by the way into L1, and then by the way out of it.
__aicore__ void Transposes(Steps& s) {
    Load<half>(s, kHalves);
    SetRowsInL1(kM);
    asc_copy_gm2l1_dn2nz_sync((__cbuf__ half*)0, In<half>(s, kHalves), kSide * sizeof(half), 0, kM,
                              kSide, 0, false);
    asc_copy_l12l0a_sync((__ca__ half*)0, (__cbuf__ half*)0, 0, 0, 2, 4, 2, 2);
    Multiply<half>(s);
    asc_copy_l12l0a_transpose_sync((__ca__ half*)0, (__cbuf__ half*)kRight, 0, 2, 4, 2, 4, 2);
    Multiply<half>(s);
    asc_set_l0c2gm_channel_para(uint64_t{1} << 48);
    Store<float>(s, NoQuant, kColumns);
}

// The last product goes to vector core 0. All else goes to core 1, by way of L1.
__aicore__ void Deliver(Steps& s) {
    asc_copy_l0c2ub_sync((__ubuf__ float*)kResult, (__cc__ float*)0, kSide, kM, kSide, kM, 0, false,
                         0, 0, NoQuant, 0, false, true, NoConv, 0, false, 0, false, false, false,
                         false);
    asc_copy_l0c2l1_sync((__cbuf__ half*)kResult, (__cc__ float*)0, kSide, kM, 16 * kM, kM, 0, 0, 0,
                         F322F16, 0, false, false, NoConv, 0, false, 0, false, false, false, false);
    asc_set_gm2l1_pad(0x47004700);  // Two halves of 7.
    asc_copy_gm2l1_align_sync((__cbuf__ half*)kPadded, In<half>(s, kHalves), 4, 22, 2, 3, true, 0,
                              kSide * sizeof(half), 32);
    CrossCoreWaitFlag(kFilled);
    asc_copy_l12ub_sync((__ubuf__ void*)kResult, (__cbuf__ half*)kResult, true, 1, 128, 0, 0);
    asc_copy_l12ub_sync((__ubuf__ void*)kPadded, (__cbuf__ void*)kPadded, true, 1, 4, 0, 0);
    asc_copy_l12ub_sync((__ubuf__ void*)kFromUb, (__cbuf__ void*)kFromUb, true, 4, 1, 1, 0);
    CrossCoreSetFlag<2, PIPE_MTE1>(kDelivered);
}

__aicore__ void Send(Steps& s, int slot_from_end, uint64_t offset, uint32_t bytes) {
    asc_copy_ub2gm_align_sync(s.buffers.output + (kSlots - slot_from_end) * kSlot,
                              (__ubuf__ uint8_t*)offset, bytes);
}

__aicore__ void OnVectorCores(Steps& s) {
    if (GetSubBlockIdx() == 0) {
        asc_set_copy_pad_val(half(9));
        asc_copy_gm2ub_align((__ubuf__ half*)0, In<half>(s, kHalves), 4, 24, 3, 1, true,
                             asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM, kSide * sizeof(half), 64);
        asc_sync();
        asc_copy_ub2ub((__ubuf__ void*)1024, (__ubuf__ half*)0, 4, 1, 1, 2);
        asc_sync();
        asc_copy_ub2l1((__cbuf__ void*)kFromUb, (__ubuf__ half*)1024, 4, 1, 2, 1);
    }
    CrossCoreSetFlag<2, PIPE_MTE3>(kFilled);
    CrossCoreWaitFlag(kDelivered);
    if (GetSubBlockIdx() == 0) return Send(s, 4, kResult, kM * kSide * sizeof(float));
    Send(s, 3, kResult, kM * kSide * sizeof(half));
    Send(s, 2, kPadded, 128);
    Send(s, 1, kFromUb, 128);
}

__global__ __mix__(1, 2) void kernel(Buffers buffers) {
    Steps s{buffers};
    if ASCEND_IS_AIV
        return OnVectorCores(s);
    asc_set_l0c2gm_nz2nd(1, 0, 0);
    Modes(s);
    Factors(s);
    Transposes(s);
    Deliver(s);
}

void Run(Rank& rank) {
    RunOnFiles(rank, "outputs",
               [&](Buffers buffers) { kernel<<<1, nullptr, rank.stream>>>(buffers); });
}
