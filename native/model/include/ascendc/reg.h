// The 950's calls on vector registers (RegBase), by their newer and their older names.
#pragma once

#include "ascendc/declared_only.h"
#include "ascendc/reg_types.h"

#define __simd_vf__ __aicore__
#define __simd_callee__ __aicore__
#define __VEC_SCOPE__
#define __local_mem__ __ubuf__

template <auto function, class... Arguments>
MODEL_INLINE void asc_vf_call(Arguments&&... arguments) {
    function(arguments...);
}

namespace AscendC {
template <auto function, class... Arguments>
MODEL_INLINE void VF_CALL(Arguments&&... arguments) {
    function(arguments...);
}
}  // namespace AscendC

namespace AscendC::Reg {

template <class T, MaskPattern pattern = MaskPattern::ALL>
MODEL_INLINE MaskReg CreateMask() {
    constexpr int kCount = pattern == MaskPattern::ALL ? kRegisterBytes : static_cast<int>(pattern);
    return shmemtest::model::first_lanes(kCount < 0 ? 0 : kCount, sizeof(T));
}

// Takes up to a register's worth of elements off the count.
template <class T>
MODEL_INLINE MaskReg UpdateMask(uint32_t& count) {
    const uint32_t taken = Std::min(count, kRegisterBytes / sizeof(T));
    count -= taken;
    return shmemtest::model::first_lanes(taken, sizeof(T));
}

template <class T>
MODEL_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0,
                                   uint32_t stride1 = 0, uint16_t index2 = 0,
                                   uint32_t stride2 = 0) {
    return {uint32_t{sizeof(T)} * (index0 * stride0 + index1 * stride1 + index2 * stride2)};
}

#define MODEL_AT(pointer) static_cast<uint32_t>((uint64_t)(pointer))
#define MODEL_ADVANCE(pointer, stride)                                                            \
    static_assert(post == PostLiteral::POST_MODE_UPDATE, "the CPU model lacks POST_MODE_NORMAL"); \
    pointer += stride

#define MODEL_LOADS(Name)                                                              \
    template <class T = void, LoadDist dist = LoadDist::DIST_NORM, class R, class U>   \
    MODEL_INLINE void Name(RegTensor<R>& dst, __ubuf__ U* src, AddrReg offset = {}) {  \
        shmemtest::model::reg_load(dist, &dst, nullptr, MODEL_AT(src) + offset.bytes); \
    }                                                                                  \
    template <class T, LoadDist dist, class R, class U>                                \
    MODEL_INLINE void Name(RegTensor<R>& dst0, RegTensor<R>& dst1, __ubuf__ U* src,    \
                           AddrReg offset = {}) {                                      \
        shmemtest::model::reg_load(dist, &dst0, &dst1, MODEL_AT(src) + offset.bytes);  \
    }                                                                                  \
    template <class T, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, class R> \
    MODEL_INLINE void Name(RegTensor<R>& dst, __ubuf__ T*& src, int32_t stride) {      \
        shmemtest::model::reg_load(dist, &dst, nullptr, MODEL_AT(src));                \
        MODEL_ADVANCE(src, stride);                                                    \
    }                                                                                  \
    template <class T, PostLiteral post, LoadDist dist, class R>                       \
    MODEL_INLINE void Name(RegTensor<R>& dst0, RegTensor<R>& dst1, __ubuf__ T*& src,   \
                           int32_t stride) {                                           \
        shmemtest::model::reg_load(dist, &dst0, &dst1, MODEL_AT(src));                 \
        MODEL_ADVANCE(src, stride);                                                    \
    }

#define MODEL_STORES(Name)                                                                      \
    template <class T = void, StoreDist dist = StoreDist::DIST_NORM, class U, class R>          \
    MODEL_INLINE void Name(__ubuf__ U* dst, const RegTensor<R>& src, const MaskReg& mask) {     \
        shmemtest::model::reg_store(dist, sizeof(U), MODEL_AT(dst), &src, mask);                \
    }                                                                                           \
    template <class T = void, StoreDist dist = StoreDist::DIST_NORM, class U, class R>          \
    MODEL_INLINE void Name(__ubuf__ U* dst, const RegTensor<R>& src, AddrReg offset,            \
                           const MaskReg& mask) {                                               \
        shmemtest::model::reg_store(dist, sizeof(U), MODEL_AT(dst) + offset.bytes, &src, mask); \
    }                                                                                           \
    template <class T, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, class R>        \
    MODEL_INLINE void Name(__ubuf__ T*& dst, const RegTensor<R>& src, int32_t stride,           \
                           const MaskReg& mask) {                                               \
        shmemtest::model::reg_store(dist, sizeof(T), MODEL_AT(dst), &src, mask);                \
        MODEL_ADVANCE(dst, stride);                                                             \
    }                                                                                           \
    template <class T, DataCopyMode mode, auto... kOptions, class... Rest>                      \
    MODEL_INLINE void Name(Rest&&...) {                                                         \
        shmemtest::model::lacks("Reg::" #Name " with DATA_BLOCK_COPY");                         \
    }

#define MODEL_UNALIGNED_STORES(Name)                                                         \
    template <class T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class R>            \
    MODEL_INLINE void Name(__ubuf__ T*& dst, const RegTensor<R>& src, UnalignReg& rest,      \
                           uint32_t count) {                                                 \
        shmemtest::model::reg_store_unaligned(MODEL_AT(dst), &src, count * sizeof(T), rest); \
        MODEL_ADVANCE(dst, count);                                                           \
    }                                                                                        \
    template <class T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>                     \
    MODEL_INLINE void Name##Post(__ubuf__ T*& dst, UnalignReg& rest, int32_t stride) {       \
        shmemtest::model::reg_store_unaligned(MODEL_AT(dst), nullptr, 0, rest);              \
        MODEL_ADVANCE(dst, stride);                                                          \
    }

MODEL_LOADS(LoadAlign)
MODEL_LOADS(DataCopy)
MODEL_STORES(StoreAlign)
MODEL_STORES(DataCopy)
MODEL_UNALIGNED_STORES(StoreUnAlign)
MODEL_UNALIGNED_STORES(DataCopyUnAlign)

// The first template argument, if given, only repeats the registers' type.
#define MODEL_HEAD(...)                                                                       \
    template <class = void, MaskMergeMode mode = MaskMergeMode::ZEROING, class T __VA_ARGS__> \
    MODEL_INLINE void
#define MODEL_STEP(Name, formula, scalar)                                                     \
    {"Reg::" #Name, shmemtest::model::Formula::k##formula, shmemtest::model::element_of<T>(), \
     scalar}

#define MODEL_BINARY(Name)                                                                        \
    MODEL_HEAD(, class U)                                                                         \
    Name(RegTensor<T>& dst, const RegTensor<T>& src0, const RegTensor<U>& src1,                   \
         const MaskReg& mask) {                                                                   \
        static_assert(sizeof(T) == sizeof(U), "the registers' elements must be of one size");     \
        shmemtest::model::reg_evaluate(MODEL_STEP(Name, Name, nullptr), &dst, &src0, &src1, mask, \
                                       mode);                                                     \
    }
#define MODEL_WITH_SCALAR(Name, formula)                                                        \
    template <class = void, class = void, MaskMergeMode mode = MaskMergeMode::ZEROING, class T> \
    MODEL_INLINE void Name(RegTensor<T>& dst, const RegTensor<T>& src,                          \
                           shmemtest::model::Exactly<T> scalar, const MaskReg& mask) {          \
        shmemtest::model::reg_evaluate(MODEL_STEP(Name, formula, &scalar), &dst, &src, nullptr, \
                                       mask, mode);                                             \
    }
#define MODEL_UNARY(Name)                                                                          \
    MODEL_HEAD() Name(RegTensor<T>& dst, const RegTensor<T>& src, const MaskReg& mask) {           \
        shmemtest::model::reg_evaluate(MODEL_STEP(Name, Name, nullptr), &dst, &src, nullptr, mask, \
                                       mode);                                                      \
    }
#define MODEL_REDUCTIONS(Name, formula)                                                            \
    MODEL_HEAD() Reduce##Name(RegTensor<T>& dst, const RegTensor<T>& src, const MaskReg& mask) {   \
        shmemtest::model::reg_reduce(MODEL_STEP(Reduce##Name, formula, nullptr), kRegisterBytes,   \
                                     &dst, &src, mask);                                            \
    }                                                                                              \
    MODEL_HEAD()                                                                                   \
    Reduce##Name##WithDataBlock(RegTensor<T>& dst, const RegTensor<T>& src, const MaskReg& mask) { \
        shmemtest::model::reg_reduce(MODEL_STEP(Reduce##Name, formula, nullptr), 32, &dst, &src,   \
                                     mask);                                                        \
    }

MODEL_BINARY(Add)
MODEL_BINARY(Sub)
MODEL_BINARY(Mul)
MODEL_BINARY(Div)
MODEL_BINARY(Max)
MODEL_BINARY(Min)
MODEL_BINARY(And)
MODEL_BINARY(Or)
MODEL_BINARY(ShiftLeft)
MODEL_BINARY(ShiftRight)
MODEL_WITH_SCALAR(Adds, Add)
MODEL_WITH_SCALAR(Muls, Mul)
MODEL_WITH_SCALAR(Maxs, Max)
MODEL_WITH_SCALAR(Mins, Min)
MODEL_WITH_SCALAR(ShiftLefts, ShiftLeft)
MODEL_WITH_SCALAR(ShiftRights, ShiftRight)
MODEL_UNARY(Not)
MODEL_UNARY(Abs)
MODEL_UNARY(Relu)
MODEL_UNARY(Exp)
MODEL_UNARY(Ln)
MODEL_UNARY(Sqrt)
MODEL_REDUCTIONS(Sum, Add)
MODEL_REDUCTIONS(Max, Max)
MODEL_REDUCTIONS(Min, Min)

MODEL_HEAD()
Duplicate(RegTensor<T>& dst, shmemtest::model::Exactly<T> scalar,
          const MaskReg& mask = CreateMask<uint8_t>()) {
    shmemtest::model::reg_evaluate(MODEL_STEP(Duplicate, Duplicate, &scalar), &dst, nullptr,
                                   nullptr, mask, mode);
}

MODEL_HEAD()
Select(RegTensor<T>& dst, const RegTensor<T>& src0, const RegTensor<T>& src1, const MaskReg& mask) {
    shmemtest::model::reg_select(sizeof(T), &dst, &src0, &src1, mask);
}

MODEL_HEAD()
Interleave(RegTensor<T>& dst0, RegTensor<T>& dst1, const RegTensor<T>& src0,
           const RegTensor<T>& src1) {
    shmemtest::model::reg_weave(sizeof(T), false, &dst0, &dst1, &src0, &src1);
}

MODEL_HEAD()
DeInterleave(RegTensor<T>& dst0, RegTensor<T>& dst1, const RegTensor<T>& src0,
             const RegTensor<T>& src1) {
    shmemtest::model::reg_weave(sizeof(T), true, &dst0, &dst1, &src0, &src1);
}

template <class = void, CMPMODE mode = CMPMODE::EQ, class T>
MODEL_INLINE void Compare(MaskReg& dst, const RegTensor<T>& src0, const RegTensor<T>& src1,
                          const MaskReg& mask) {
    dst =
        shmemtest::model::reg_compare(shmemtest::model::element_of<T>(), mode, &src0, &src1, mask);
}

template <class, class, const CastTrait& trait, class T, class U>
MODEL_INLINE void Cast(RegTensor<T>& dst, const RegTensor<U>& src, const MaskReg& mask) {
    shmemtest::model::reg_cast(shmemtest::model::reg_element_of<T>(), &dst,
                               shmemtest::model::reg_element_of<U>(), &src, trait, mask);
}

#undef MODEL_REDUCTIONS
#undef MODEL_UNARY
#undef MODEL_WITH_SCALAR
#undef MODEL_BINARY
#undef MODEL_STEP
#undef MODEL_HEAD
#undef MODEL_UNALIGNED_STORES
#undef MODEL_STORES
#undef MODEL_LOADS
#undef MODEL_ADVANCE
#undef MODEL_AT

}  // namespace AscendC::Reg
