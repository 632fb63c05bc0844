// What the 950 computes between vector registers (RegBase), by the newer and the older names.
#pragma once

#include "ascendc/reg_shuffle.h"

#define __simd_vf__ __aicore__ __simd_vf__
#define __simd_callee__ __aicore__
#define __VEC_SCOPE__ if (shmemtest::model::VectorFunction shmemtest_vf; true)
#define __local_mem__ __ubuf__

template <auto function, class... Arguments>
MODEL_INLINE void asc_vf_call(Arguments&&... arguments) {
    if ASCEND_IS_NOT_AIC {
        __VEC_SCOPE__ { function(arguments...); }
    }
}

namespace shmemtest::model {

// An operand that a call does not have is Vector().
MODEL_API void reg_make_mask(Vector to, AscendC::Reg::MaskPattern pattern, uint32_t lanes);
// The bits come from the mask register of the tensor calls, or from one block of a register.
MODEL_API void reg_mask_from_bits(Vector to, uint32_t width, Vector from, uint32_t block);
// The wider type decides the lanes, and the layout says where in a lane the narrower one lies.
MODEL_API void reg_evaluate(const Step& step, Vector to, Vector left, Vector right, Vector mask,
                            AscendC::Reg::RegLayout layout = {});
MODEL_API void reg_compare(AscendC::CMPMODE mode, Vector to, Vector left, Vector right,
                           const void* scalar, Vector mask);
MODEL_API void reg_carry(bool subtracts, Vector carry, Vector to, Vector left, Vector right,
                         Vector carry_in, Vector mask);
MODEL_API void reg_multiply_wide(Vector to_low, Vector to_high, Vector left, Vector right,
                                 Vector mask);
// Folds each `span` bytes, and puts the results side by side. A span of 0 is the whole register.
MODEL_API void reg_reduce(const char* name, AscendC::ReduceType type, uint32_t span, Vector to,
                          Vector from, Vector mask);
MODEL_API void reg_histogram(bool of_high_values, bool accumulates, Vector to, Vector from,
                             Vector mask);
MODEL_API void reg_count_up(Vector to, const void* first, bool is_reversed);
MODEL_API uint32_t squeezed_bytes();
MODEL_API void clear_squeezed_bytes();

}  // namespace shmemtest::model

namespace AscendC {

template <auto function, class... Arguments>
MODEL_INLINE void VF_CALL(Arguments&&... arguments) {
    asc_vf_call<function>(arguments...);
}

template <SpecialPurposeReg spr>
MODEL_INLINE int64_t GetSpr() {
    return shmemtest::model::squeezed_bytes();
}
template <SpecialPurposeReg spr>
MODEL_INLINE void ClearSpr() {
    shmemtest::model::clear_squeezed_bytes();
}

}  // namespace AscendC

namespace AscendC::Reg {

using AscendC::ClearSpr;

template <class T, MaskPattern pattern = MaskPattern::ALL,
          const RegTrait& regTrait = RegTraitNumOne>
MODEL_INLINE MaskReg CreateMask() {
    MaskReg mask;
    shmemtest::model::reg_make_mask(mask, pattern, 256 * regTrait.REG_NUM / sizeof(T));
    return mask;
}

// Takes up to a register's worth of elements off the count.
template <class T, const RegTrait& regTrait = RegTraitNumOne>
MODEL_INLINE MaskReg UpdateMask(uint32_t& count) {
    constexpr uint32_t kLanes = 256 * regTrait.REG_NUM / sizeof(T);
    const uint32_t taken = count < kLanes ? count : kLanes;
    count -= taken;
    MaskReg mask;
    shmemtest::model::reg_make_mask(mask, MaskPattern(taken), kLanes);
    return mask;
}

template <class T>
MODEL_INLINE MaskReg MoveMask() {
    MaskReg mask;
    shmemtest::model::reg_mask_from_bits(mask, sizeof(T), {}, 0);
    return mask;
}

template <class = void, int16_t offset, class R>
MODEL_INLINE void MaskGenWithRegTensor(MaskReg& dst, const R& src) {
    shmemtest::model::reg_mask_from_bits(dst, sizeof(typename R::ActualT), src, offset);
}

// The template arguments that are types only repeat those of the registers.
#define MODEL_ELEMENT(R) shmemtest::model::element_of<typename R::ActualT>()
#define MODEL_STEP(Name, formula, Source, scalar, rounding, mode) \
    {"Reg::" #Name,                                               \
     shmemtest::model::Formula::k##formula,                       \
     MODEL_ELEMENT(R),                                            \
     scalar,                                                      \
     MODEL_ELEMENT(Source),                                       \
     rounding,                                                    \
     std::integral_constant<uint8_t, shmemtest::model::traits_of(mode)>::value}
#define MODEL_MODE auto mode = MaskMergeMode::ZEROING

#define MODEL_UNARY(Name, formula)                                                                \
    template <class = void, MODEL_MODE, class R>                                                  \
    MODEL_INLINE void Name(R& dst, const R& src, const MaskReg& mask) {                           \
        shmemtest::model::reg_evaluate(MODEL_STEP(Name, formula, R, nullptr, {}, mode), dst, src, \
                                       {}, mask);                                                 \
    }
#define MODEL_BINARY(Name, formula)                                                                \
    template <class = void, MODEL_MODE, class R>                                                   \
    MODEL_INLINE void Name(R& dst, const R& src0, const R& src1, const MaskReg& mask) {            \
        shmemtest::model::reg_evaluate(MODEL_STEP(Name, formula, R, nullptr, {}, mode), dst, src0, \
                                       src1, mask);                                                \
    }
#define MODEL_SHIFT(Name)                                                                       \
    template <class = void, class = void, MODEL_MODE, class R, class S>                         \
    MODEL_INLINE void Name(R& dst, const R& src0, const S& src1, const MaskReg& mask) {         \
        static_assert(sizeof(typename R::ActualT) == sizeof(typename S::ActualT),               \
                      "the registers' elements must be of one size");                           \
        shmemtest::model::reg_evaluate(MODEL_STEP(Name, Name, R, nullptr, {}, mode), dst, src0, \
                                       src1, mask);                                             \
    }
#define MODEL_WITH_SCALAR(Name, formula)                                                          \
    template <class = void, class = void, MODEL_MODE, class R>                                    \
    MODEL_INLINE void Name(R& dst, const R& src, typename R::ActualT scalar,                      \
                           const MaskReg& mask) {                                                 \
        shmemtest::model::reg_evaluate(MODEL_STEP(Name, formula, R, &scalar, {}, mode), dst, src, \
                                       {}, mask);                                                 \
    }

MODEL_UNARY(Abs, Abs)
MODEL_UNARY(Neg, Neg)
MODEL_UNARY(Not, Not)
MODEL_UNARY(Relu, Relu)
MODEL_UNARY(Exp, Exp)
MODEL_UNARY(Ln, Ln)
MODEL_UNARY(Log, Ln)
MODEL_UNARY(Log2, Log2)
MODEL_UNARY(Log10, Log10)
MODEL_UNARY(Sqrt, Sqrt)
MODEL_BINARY(Add, Add)
MODEL_BINARY(Sub, Sub)
MODEL_BINARY(Mul, Mul)
MODEL_BINARY(Div, Div)
MODEL_BINARY(Max, Max)
MODEL_BINARY(Min, Min)
MODEL_BINARY(And, And)
MODEL_BINARY(Or, Or)
MODEL_BINARY(Xor, Xor)
MODEL_BINARY(MaskAnd, And)
MODEL_BINARY(MaskOr, Or)
MODEL_BINARY(MaskXor, Xor)
MODEL_BINARY(Prelu, LeakyRelu)
MODEL_BINARY(MulAddDst, MulAddDst)
MODEL_BINARY(MulDstAdd, MulDstAdd)
MODEL_BINARY(FusedMulDstAdd, MulDstAdd)
MODEL_BINARY(AbsSub, AbsSub)
MODEL_BINARY(FusedAbsSub, AbsSub)
MODEL_SHIFT(ShiftLeft)
MODEL_SHIFT(ShiftRight)
MODEL_WITH_SCALAR(Adds, Add)
MODEL_WITH_SCALAR(Muls, Mul)
MODEL_WITH_SCALAR(Maxs, Max)
MODEL_WITH_SCALAR(Mins, Min)
MODEL_WITH_SCALAR(ShiftLefts, ShiftLeft)
MODEL_WITH_SCALAR(ShiftRights, ShiftRight)
MODEL_WITH_SCALAR(LeakyRelu, LeakyRelu)
MODEL_WITH_SCALAR(Axpy, MulAddDst)

#define MODEL_EXP_SUB(Name)                                                                        \
    template <class = void, class = void, RegLayout layout = RegLayout::ZERO, MODEL_MODE, class R, \
              class S>                                                                             \
    MODEL_INLINE void Name(R& dst, const S& src0, const S& src1, const MaskReg& mask) {            \
        shmemtest::model::reg_evaluate(MODEL_STEP(Name, ExpSub, S, nullptr, {}, mode), dst, src0,  \
                                       src1, mask, layout);                                        \
    }
#define MODEL_MULS_CAST(Name)                                                                     \
    template <class = void, class = void, class = void, RegLayout layout = RegLayout::ZERO,       \
              class R, class S>                                                                   \
    MODEL_INLINE void Name(R& dst, const S& src, typename S::ActualT scalar,                      \
                           const MaskReg& mask) {                                                 \
        shmemtest::model::reg_evaluate(                                                           \
            MODEL_STEP(Name, MulCast, S, &scalar, RoundMode::CAST_ROUND, MaskMergeMode::ZEROING), \
            dst, src, {}, mask, layout);                                                          \
    }
MODEL_EXP_SUB(ExpSub)
MODEL_EXP_SUB(FusedExpSub)
MODEL_MULS_CAST(MulsCast)
MODEL_MULS_CAST(FusedMulsCast)

template <class = void, class = void, const CastTrait& trait = castTrait, class R, class S>
MODEL_INLINE void Cast(R& dst, const S& src, const MaskReg& mask) {
    constexpr CastTrait kTrait = trait;
    shmemtest::model::reg_evaluate(MODEL_STEP(Cast, Cast, S, nullptr, kTrait.roundMode, kTrait),
                                   dst, src, {}, mask, kTrait.layoutMode);
}

template <class = void, RoundMode roundMode = RoundMode::CAST_NONE, MODEL_MODE, class R>
MODEL_INLINE void Truncate(R& dst, const R& src, const MaskReg& mask) {
    shmemtest::model::reg_evaluate(MODEL_STEP(Truncate, Truncate, R, nullptr, roundMode, mode), dst,
                                   src, {}, mask);
}

template <class = void, class = void, class R>
MODEL_INLINE void Duplicate(R& dst, typename R::ActualT scalar) {
    shmemtest::model::reg_evaluate(
        MODEL_STEP(Duplicate, Duplicate, R, &scalar, {}, MaskMergeMode::ZEROING), dst, {}, {}, {});
}
template <class = void, MODEL_MODE, class = void, class R>
MODEL_INLINE void Duplicate(R& dst, typename R::ActualT scalar, const MaskReg& mask) {
    shmemtest::model::reg_evaluate(MODEL_STEP(Duplicate, Duplicate, R, &scalar, {}, mode), dst, {},
                                   {}, mask);
}
template <class = void, HighLowPart pos = HighLowPart::LOWEST, MODEL_MODE, class R>
MODEL_INLINE void Duplicate(R& dst, const R& src, const MaskReg& mask) {
    using namespace shmemtest::model;
    static_assert(pos == HighLowPart::LOWEST, "only the lowest element can be duplicated");
    R all;
    reg_shuffle("Reg::Duplicate", Shuffle::kFirstToAll, all, src, {}, {});
    reg_evaluate(MODEL_STEP(Duplicate, Copy, R, nullptr, {}, mode), dst, all, {}, mask);
}

// What the mask leaves out is kept in a RegTensor, and cleared in a MaskReg.
#define MODEL_MOVE(Name)                                                                           \
    template <class = void, MaskMergeMode given = MaskMergeMode::MERGING, class R, class... Masks> \
    MODEL_INLINE void Name(R& dst, const R& src, const Masks&... mask) {                           \
        constexpr auto kMode = std::is_same_v<R, MaskReg> ? MaskMergeMode::ZEROING : given;        \
        shmemtest::model::reg_evaluate(MODEL_STEP(Name, Copy, R, nullptr, {}, kMode), dst, src,    \
                                       {}, {mask...});                                             \
    }
MODEL_MOVE(Move)
MODEL_MOVE(Copy)
MODEL_MOVE(MaskMov)

MODEL_INLINE void Not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
    Xor(dst, src, mask, mask);
}
MODEL_INLINE void MaskNot(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
    Not(dst, src, mask);
}

template <class = void, CMPMODE mode = CMPMODE::EQ, class R>
MODEL_INLINE void Compare(MaskReg& dst, const R& src0, const R& src1, const MaskReg& mask) {
    shmemtest::model::reg_compare(mode, dst, src0, src1, nullptr, mask);
}
#define MODEL_COMPARES(Name)                                                       \
    template <class = void, CMPMODE mode = CMPMODE::EQ, class R>                   \
    MODEL_INLINE void Name(MaskReg& dst, const R& src, typename R::ActualT scalar, \
                           const MaskReg& mask) {                                  \
        shmemtest::model::reg_compare(mode, dst, src, {}, &scalar, mask);          \
    }
MODEL_COMPARES(Compares)
MODEL_COMPARES(CompareScalar)

#define MODEL_CARRIES(First, Later, subtracts)                                          \
    template <class = void, class R>                                                    \
    MODEL_INLINE void First(MaskReg& carry, R& dst, const R& src0, const R& src1,       \
                            const MaskReg& mask) {                                      \
        shmemtest::model::reg_carry(subtracts, carry, dst, src0, src1, {}, mask);       \
    }                                                                                   \
    template <class = void, class R>                                                    \
    MODEL_INLINE void Later(MaskReg& carry, R& dst, const R& src0, const R& src1,       \
                            const MaskReg& carrySrc, const MaskReg& mask) {             \
        shmemtest::model::reg_carry(subtracts, carry, dst, src0, src1, carrySrc, mask); \
    }
MODEL_CARRIES(Add, AddC, false)
MODEL_CARRIES(Sub, SubC, true)
MODEL_CARRIES(AddCarryOut, AddCarryOuts, false)
MODEL_CARRIES(SubCarryOut, SubCarryOuts, true)

template <class = void, class R>
MODEL_INLINE void Mull(R& dst0, R& dst1, const R& src0, const R& src1, const MaskReg& mask) {
    shmemtest::model::reg_multiply_wide(dst0, dst1, src0, src1, mask);
}

// After the span come the template's first parameters.
#define MODEL_REDUCE(Name, type, span, ...)                                      \
    template <__VA_ARGS__, MODEL_MODE, class R, class S>                         \
    MODEL_INLINE void Name(R& dst, const S& src, const MaskReg& mask) {          \
        shmemtest::model::reg_reduce("Reg::" #Name, type, span, dst, src, mask); \
    }
#define MODEL_PAIR (2 * sizeof(typename S::ActualT))
MODEL_REDUCE(Reduce, type, 0, ReduceType type = ReduceType::SUM, class = void, class = void)
MODEL_REDUCE(ReduceSum, ReduceType::SUM, 0, class = void, class = void)
MODEL_REDUCE(ReduceMax, ReduceType::MAX, 0, class = void)
MODEL_REDUCE(ReduceMin, ReduceType::MIN, 0, class = void)
MODEL_REDUCE(ReduceDataBlock, type, 32, ReduceType type = ReduceType::SUM, class = void,
             class = void)
MODEL_REDUCE(ReduceSumWithDataBlock, ReduceType::SUM, 32, class = void)
MODEL_REDUCE(ReduceMaxWithDataBlock, ReduceType::MAX, 32, class = void)
MODEL_REDUCE(ReduceMinWithDataBlock, ReduceType::MIN, 32, class = void)
MODEL_REDUCE(PairReduceElem, ReduceType::SUM, MODEL_PAIR, PairReduce = PairReduce::SUM,
             class = void)
MODEL_REDUCE(PairReduceSum, ReduceType::SUM, MODEL_PAIR, class = void)

template <class = void, class = void, HistogramsBinType bin, HistogramsType type>
MODEL_INLINE void Histograms(RegTensor<uint16_t>& dst, const RegTensor<uint8_t>& src,
                             const MaskReg& mask) {
    shmemtest::model::reg_histogram(bin == HistogramsBinType::BIN1,
                                    type == HistogramsType::ACCUMULATE, dst, src, mask);
}

template <class = void, IndexOrder order = IndexOrder::INCREASE_ORDER, class = void, class R>
MODEL_INLINE void Arange(R& dst, typename R::ActualT first) {
    shmemtest::model::reg_count_up(dst, &first, order == IndexOrder::DECREASE_ORDER);
}

#undef MODEL_PAIR
#undef MODEL_REDUCE
#undef MODEL_CARRIES
#undef MODEL_COMPARES
#undef MODEL_MOVE
#undef MODEL_MULS_CAST
#undef MODEL_EXP_SUB
#undef MODEL_WITH_SCALAR
#undef MODEL_SHIFT
#undef MODEL_BINARY
#undef MODEL_UNARY
#undef MODEL_MODE
#undef MODEL_STEP
#undef MODEL_ELEMENT

}  // namespace AscendC::Reg
