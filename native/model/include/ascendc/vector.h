// Vector operations that make each element from the matching elements of their sources.
#pragma once

#include "ascendc/mask.h"
#include "ascendc/tensor.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    UNKNOWN,  // For a register's Cast that needs no rounding.
};

// Strides count 32-byte blocks.
struct BinaryRepeatParams {
    BinaryRepeatParams() = default;
    BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep,
                       uint8_t src0Rep, uint8_t src1Rep)
        : dstBlkStride(dstBlk),
          src0BlkStride(src0Blk),
          src1BlkStride(src1Blk),
          dstRepStride(dstRep),
          src0RepStride(src0Rep),
          src1RepStride(src1Rep) {}

    uint8_t dstBlkStride = 1;
    uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t src0RepStride = 8;
    uint8_t src1RepStride = 8;
};

struct UnaryRepeatParams {
    UnaryRepeatParams() = default;
    UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep) {}

    uint16_t dstBlkStride = 1;
    uint16_t srcBlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t srcRepStride = 8;
};

}  // namespace AscendC

namespace shmemtest::model {

enum class Arithmetic : uint8_t { kAdd, kSub, kMul, kMax, kMin };

// The first five are those of Arithmetic, which have tuned loops.
enum class Formula : uint8_t {
    kAdd,
    kSub,
    kMul,
    kMax,
    kMin,
    kDiv,
    kAnd,
    kOr,
    kShiftLeft,
    kShiftRight,
    kNot,
    kAbs,
    kRelu,
    kExp,
    kLn,
    kSqrt,
    kRsqrt,
    kReciprocal,
    kDuplicate,
    kCast,
};

struct Step {
    const char* name;
    Formula formula;
    Element element;
    const void* scalar = nullptr;  // Stands in for the last source.
    Element source_element = element;
    AscendC::RoundMode mode = AscendC::RoundMode::CAST_NONE;
};

struct Strided {
    const AscendC::TBuffAddr* tensor = nullptr;
    uint32_t block_stride = 0;
    uint32_t repeat_stride = 0;
};

MODEL_API void vector_by_count(const Step& step, uint32_t count, const AscendC::TBuffAddr& to,
                               const AscendC::TBuffAddr* left = nullptr,
                               const AscendC::TBuffAddr* right = nullptr);
MODEL_API void vector_by_repeats(const Step& step, Mask mask, uint32_t repeats, const Strided& to,
                                 const Strided& left = {}, const Strided& right = {});
// Puts the mask in its register, and works as the register then says.
MODEL_API void vector_by_mask(const Step& step, Mask mask, uint32_t repeats, const Strided& to,
                              const Strided& left = {}, const Strided& right = {});

template <class... Sources>
MODEL_INLINE void by_count(const Step& step, uint32_t count, const AscendC::TBuffAddr& to,
                           Sources... sources) {
    reset_mask();
    vector_by_count(step, count, to, sources...);
}

template <class T, class U>
MODEL_INLINE void unary_by_repeats(const Step& step, const AscendC::LocalTensor<T>& dst,
                                   const AscendC::LocalTensor<U>& src, Mask mask, uint8_t repeats,
                                   const AscendC::UnaryRepeatParams& params) {
    vector_by_mask(step, mask, repeats, {&dst.address_, params.dstBlkStride, params.dstRepStride},
                   {&src.address_, params.srcBlkStride, params.srcRepStride});
}

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_STEP(Name, formula, ...) \
    {#Name, shmemtest::model::Formula::k##formula, shmemtest::model::element_of<T>(), __VA_ARGS__}

#define MODEL_BINARY(Name)                                                               \
    template <class T>                                                                   \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,        \
                           const LocalTensor<T>& src1, const int32_t& count) {           \
        shmemtest::model::by_count(MODEL_STEP(Name, Name, nullptr), count, dst.address_, \
                                   &src0.address_, &src1.address_);                      \
    }                                                                                    \
    template <class T, bool isSetMask = true>                                            \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,        \
                           const LocalTensor<T>& src1, shmemtest::model::Mask mask,      \
                           uint8_t repeatTime, const BinaryRepeatParams& params) {       \
        shmemtest::model::vector_by_mask(                                                \
            MODEL_STEP(Name, Name, nullptr), mask.used_if(isSetMask), repeatTime,        \
            {&dst.address_, params.dstBlkStride, params.dstRepStride},                   \
            {&src0.address_, params.src0BlkStride, params.src0RepStride},                \
            {&src1.address_, params.src1BlkStride, params.src1RepStride});               \
    }

#define MODEL_WITH_SCALAR(Name, formula)                                                          \
    template <class T, bool isSetMask = true>                                                     \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                           const T& scalarValue, const int32_t& count) {                          \
        shmemtest::model::by_count(MODEL_STEP(Name, formula, &scalarValue), count, dst.address_,  \
                                   &src.address_);                                                \
    }                                                                                             \
    template <class T, bool isSetMask = true>                                                     \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                           const T& scalarValue, shmemtest::model::Mask mask, uint8_t repeatTime, \
                           const UnaryRepeatParams& params) {                                     \
        shmemtest::model::unary_by_repeats(MODEL_STEP(Name, formula, &scalarValue), dst, src,     \
                                           mask.used_if(isSetMask), repeatTime, params);          \
    }

#define MODEL_UNARY(Name)                                                                \
    template <class T>                                                                   \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,         \
                           const int32_t& count) {                                       \
        shmemtest::model::by_count(MODEL_STEP(Name, Name, nullptr), count, dst.address_, \
                                   &src.address_);                                       \
    }                                                                                    \
    template <class T, bool isSetMask = true>                                            \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,         \
                           shmemtest::model::Mask mask, uint8_t repeatTime,              \
                           const UnaryRepeatParams& params) {                            \
        shmemtest::model::unary_by_repeats(MODEL_STEP(Name, Name, nullptr), dst, src,    \
                                           mask.used_if(isSetMask), repeatTime, params); \
    }

MODEL_BINARY(Add)
MODEL_BINARY(Sub)
MODEL_BINARY(Mul)
MODEL_BINARY(Max)
MODEL_BINARY(Min)
MODEL_BINARY(Div)
MODEL_BINARY(And)
MODEL_BINARY(Or)
MODEL_WITH_SCALAR(Adds, Add)
MODEL_WITH_SCALAR(Subs, Sub)
MODEL_WITH_SCALAR(Muls, Mul)
MODEL_WITH_SCALAR(Divs, Div)
MODEL_WITH_SCALAR(Ands, And)
MODEL_WITH_SCALAR(Ors, Or)
MODEL_WITH_SCALAR(Maxs, Max)
MODEL_WITH_SCALAR(Mins, Min)
MODEL_WITH_SCALAR(ShiftLeft, ShiftLeft)
MODEL_WITH_SCALAR(ShiftRight, ShiftRight)
MODEL_UNARY(Not)
MODEL_UNARY(Abs)
MODEL_UNARY(Relu)
MODEL_UNARY(Exp)
MODEL_UNARY(Ln)
MODEL_UNARY(Sqrt)
MODEL_UNARY(Rsqrt)
MODEL_UNARY(Reciprocal)

template <class T>
MODEL_INLINE void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, const int32_t& count) {
    shmemtest::model::by_count(MODEL_STEP(Duplicate, Duplicate, &scalarValue), count, dst.address_);
}

template <class T, bool isSetMask = true>
MODEL_INLINE void Duplicate(const LocalTensor<T>& dst, const T& scalarValue,
                            shmemtest::model::Mask mask, uint8_t repeatTime,
                            uint16_t dstBlockStride, uint8_t dstRepeatStride) {
    shmemtest::model::vector_by_mask(MODEL_STEP(Duplicate, Duplicate, &scalarValue),
                                     mask.used_if(isSetMask), repeatTime,
                                     {&dst.address_, dstBlockStride, dstRepeatStride});
}

template <class T, class U>
MODEL_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                       const RoundMode& roundMode, const uint32_t count) {
    using namespace shmemtest::model;
    by_count(MODEL_STEP(Cast, Cast, nullptr, element_of<U>(), roundMode), count, dst.address_,
             &src.address_);
}

template <class T, class U, bool isSetMask = true>
MODEL_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                       const RoundMode& roundMode, shmemtest::model::Mask mask, uint8_t repeatTime,
                       const UnaryRepeatParams& params) {
    using namespace shmemtest::model;
    unary_by_repeats(MODEL_STEP(Cast, Cast, nullptr, element_of<U>(), roundMode), dst, src,
                     mask.used_if(isSetMask), repeatTime, params);
}

#undef MODEL_UNARY
#undef MODEL_WITH_SCALAR
#undef MODEL_BINARY
#undef MODEL_STEP

}  // namespace AscendC
