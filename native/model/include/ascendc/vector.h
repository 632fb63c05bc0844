// Vector operations that make each element from the matching elements of their sources.
#pragma once

#include "ascendc/formula.h"
#include "ascendc/mask.h"

namespace AscendC {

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
    uint32_t blockNumber = 8;  // Reserved.
};

struct UnaryRepeatParams {
    UnaryRepeatParams() = default;
    UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep) {}

    uint16_t dstBlkStride = 1;
    uint16_t srcBlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t srcRepStride = 8;
    uint32_t blockNumber = 8;  // Reserved.
};

// When both sources are tensors, says which of them holds the scalar.
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
struct BinaryDefaultType {};

}  // namespace AscendC

namespace shmemtest::model {

struct Strided {
    const AscendC::TBuffAddr* tensor = nullptr;
    uint32_t block_stride = 1;
    uint32_t repeat_stride = 8;
};

// Without a mask, `repeats` is a count of elements that lie side by side.
struct Extent {
    const Mask* mask;
    uint32_t repeats;
};

MODEL_API void vector_by_count(const Step& step, uint32_t count, const AscendC::TBuffAddr& to,
                               const AscendC::TBuffAddr* left = nullptr,
                               const AscendC::TBuffAddr* right = nullptr);
// Puts the mask in its register, and works as the register then says.
MODEL_API void vector_by_mask(const Step& step, Mask mask, uint32_t repeats, const Strided& to,
                              const Strided& left = {}, const Strided& right = {});

template <class T>
constexpr bool kIsTensor = false;
template <class T>
constexpr bool kIsTensor<AscendC::LocalTensor<T>> = true;

// A tensor and a scalar in either order. On a 950 the scalar may be a tensor's first element.
template <class T>
struct TensorAndScalar {
    template <class S>
    MODEL_INLINE TensorAndScalar(const AscendC::LocalTensor<T>& first, const S& second, int)
        : tensor(&first.address_), value(static_cast<T>(second)) {}
    template <class S>
    MODEL_INLINE TensorAndScalar(const S& first, const AscendC::LocalTensor<T>& second, int)
        : tensor(&second.address_), value(static_cast<T>(first)), traits(Step::kScalarFirst) {}
    MODEL_INLINE TensorAndScalar(const AscendC::LocalTensor<T>& first,
                                 const AscendC::LocalTensor<T>& second, int scalar_index)
        : tensor(&(scalar_index ? first : second).address_),
          holder(&(scalar_index ? second : first).address_),
          traits(scalar_index ? 0 : Step::kScalarFirst) {}

    MODEL_INLINE Step step(const char* name, Formula formula, uint8_t more_traits = 0) const {
        constexpr Element kElement = element_of<T>();
        return {name,  formula, kElement, &value, kElement, {}, uint8_t(traits | more_traits),
                holder};
    }

    const AscendC::TBuffAddr* tensor;
    const AscendC::TBuffAddr* holder = nullptr;
    T value{};
    uint8_t traits = 0;
};

}  // namespace shmemtest::model

// The operands of a call that takes strides, as Strided.
#define MODEL_TARGET {&dst.address_, params.dstBlkStride, params.dstRepStride}
#define MODEL_SOURCE(tensor, name) {tensor, params.name##BlkStride, params.name##RepStride}

namespace AscendC {

#define MODEL_STEP(Name, formula, Source, scalar, mode, traits)                         \
    {#Name,  shmemtest::model::Formula::k##formula,  shmemtest::model::element_of<T>(), \
     scalar, shmemtest::model::element_of<Source>(), mode,                              \
     traits}
#define MODEL_CONFIGURED(Name, formula, Source, traits) \
    MODEL_STEP(Name, formula, Source, nullptr, {},      \
               (std::integral_constant<uint8_t,         \
                                       shmemtest::model::traits_of(config.algo) | traits>::value))
#define MODEL_950 shmemtest::model::Step::kOnly950

// After the traits come the type of the sources, and the template's parameters.
#define MODEL_BINARY_OF(Name, formula, traits, Source, ...)                                        \
    template <__VA_ARGS__, const DivConfig& config = DEFAULT_DIV_CONFIG>                           \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,             \
                           const LocalTensor<Source>& src1, int32_t count) {                       \
        shmemtest::model::vector_by_count(MODEL_CONFIGURED(Name, formula, Source, traits), count,  \
                                          dst.address_, &src0.address_, &src1.address_);           \
    }                                                                                              \
    template <__VA_ARGS__, bool isSetMask = true, const DivConfig& config = DEFAULT_DIV_CONFIG>    \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,             \
                           const LocalTensor<Source>& src1, shmemtest::model::Mask mask,           \
                           uint8_t repeatTime, const BinaryRepeatParams& params) {                 \
        shmemtest::model::vector_by_mask(                                                          \
            MODEL_CONFIGURED(Name, formula, Source, traits), mask.used_if(isSetMask), repeatTime,  \
            MODEL_TARGET, MODEL_SOURCE(&src0.address_, src0), MODEL_SOURCE(&src1.address_, src1)); \
    }
#define MODEL_BINARY(Name, formula, traits) MODEL_BINARY_OF(Name, formula, traits, T, class T)
#define MODEL_MIXED(Name, formula, traits) \
    MODEL_BINARY_OF(Name, formula, traits, U, class T, class U)

#define MODEL_WITH_SCALAR(Name, formula, traits)                                                   \
    template <class = void, bool isSetMask = true,                                                 \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class A, class B>       \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const A& src0, const B& src1,                \
                           int32_t count) {                                                        \
        const shmemtest::model::TensorAndScalar<T> sources(src0, src1, config.scalarTensorIndex);  \
        shmemtest::model::vector_by_count(                                                         \
            sources.step(#Name, shmemtest::model::Formula::k##formula, traits), count,             \
            dst.address_, sources.tensor);                                                         \
    }                                                                                              \
    template <class = void, bool isSetMask = true,                                                 \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class A, class B>       \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const A& src0, const B& src1,                \
                           shmemtest::model::Mask mask, uint8_t repeatTime,                        \
                           const UnaryRepeatParams& params) {                                      \
        const shmemtest::model::TensorAndScalar<T> sources(src0, src1, config.scalarTensorIndex);  \
        shmemtest::model::vector_by_mask(                                                          \
            sources.step(#Name, shmemtest::model::Formula::k##formula, traits),                    \
            mask.used_if(isSetMask), repeatTime, MODEL_TARGET, MODEL_SOURCE(sources.tensor, src)); \
    }

#define MODEL_UNARY(Name, traits)                                                                 \
    template <class T, const DivConfig& config = DEFAULT_DIV_CONFIG>                              \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) { \
        shmemtest::model::vector_by_count(MODEL_CONFIGURED(Name, Name, T, traits), count,         \
                                          dst.address_, &src.address_);                           \
    }                                                                                             \
    template <class T, bool isSetMask = true, const DivConfig& config = DEFAULT_DIV_CONFIG>       \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                           shmemtest::model::Mask mask, uint8_t repeatTime,                       \
                           const UnaryRepeatParams& params) {                                     \
        shmemtest::model::vector_by_mask(MODEL_CONFIGURED(Name, Name, T, traits),                 \
                                         mask.used_if(isSetMask), repeatTime, MODEL_TARGET,       \
                                         MODEL_SOURCE(&src.address_, src));                       \
    }

// For the calls whose second argument is a tensor of U, and whose third is `extra`.
// The rest is the Step.
#define MODEL_FROM_OTHER_TYPE(Name, extra, ...)                                             \
    template <class T, class U>                                                             \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, extra,     \
                           int32_t count) {                                                 \
        shmemtest::model::vector_by_count(__VA_ARGS__, count, dst.address_, &src.address_); \
    }                                                                                       \
    template <class T, class U, bool isSetMask = true>                                      \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, extra,     \
                           shmemtest::model::Mask mask, uint8_t repeatTime,                 \
                           const UnaryRepeatParams& params) {                               \
        shmemtest::model::vector_by_mask(__VA_ARGS__, mask.used_if(isSetMask), repeatTime,  \
                                         MODEL_TARGET, MODEL_SOURCE(&src.address_, src));   \
    }

// The count is a scalar or, on a 950, a tensor of signed integers.
#define MODEL_SHIFT(Name)                                                                         \
    template <class T, bool isSetMask = true>                                                     \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                           shmemtest::model::Exactly<T> bits, int32_t count) {                    \
        shmemtest::model::vector_by_count(MODEL_STEP(Name, Name, T, &bits, {}, 0), count,         \
                                          dst.address_, &src.address_);                           \
    }                                                                                             \
    template <class T, bool isSetMask = true>                                                     \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                           shmemtest::model::Exactly<T> bits, shmemtest::model::Mask mask,        \
                           uint8_t repeatTime, const UnaryRepeatParams& params,                   \
                           bool roundEn = false) {                                                \
        shmemtest::model::Step step MODEL_STEP(Name, Name, T, &bits, {}, 0);                      \
        if (roundEn && std::is_signed_v<T>)                                                       \
            step.formula = shmemtest::model::Formula::kShiftRightRounding;                        \
        shmemtest::model::vector_by_mask(step, mask.used_if(isSetMask), repeatTime, MODEL_TARGET, \
                                         MODEL_SOURCE(&src.address_, src));                       \
    }                                                                                             \
    template <class T, class U>                                                                   \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                 \
                           const LocalTensor<U>& src1, int32_t count) {                           \
        static_assert(sizeof(T) == sizeof(U), "the tensors' elements must be of one size");       \
        shmemtest::model::vector_by_count(MODEL_STEP(Name, Name, T, nullptr, {}, MODEL_950),      \
                                          count, dst.address_, &src0.address_, &src1.address_);   \
    }

MODEL_BINARY(Add, Add, 0)
MODEL_BINARY(Sub, Sub, 0)
MODEL_BINARY(Mul, Mul, 0)
MODEL_BINARY(Div, Div, 0)
MODEL_BINARY(Max, Max, 0)
MODEL_BINARY(Min, Min, 0)
MODEL_BINARY(And, And, 0)
MODEL_BINARY(Or, Or, 0)
MODEL_BINARY(AddRelu, AddRelu, 0)
MODEL_BINARY(SubRelu, SubRelu, 0)
MODEL_BINARY(FusedMulAdd, MulDstAdd, 0)
MODEL_BINARY(MulAddRelu, MulAddRelu, 0)
MODEL_BINARY(FusedMulAddRelu, MulAddRelu, 0)
MODEL_BINARY(Prelu, LeakyRelu, MODEL_950)
MODEL_BINARY(AbsSub, AbsSub, MODEL_950)
MODEL_BINARY(FusedAbsSub, AbsSub, MODEL_950)
MODEL_MIXED(MulAddDst, MulAddDst, 0)
MODEL_MIXED(MulCast, MulCast, 0)
MODEL_MIXED(AddReluCast, AddReluCast, 0)
MODEL_MIXED(SubReluCast, SubReluCast, 0)
MODEL_MIXED(AddDeqRelu, AddDeqRelu, 0)
MODEL_MIXED(ExpSub, ExpSub, MODEL_950)
MODEL_MIXED(FusedExpSub, ExpSub, MODEL_950)
MODEL_WITH_SCALAR(Adds, Add, 0)
MODEL_WITH_SCALAR(Muls, Mul, 0)
MODEL_WITH_SCALAR(Maxs, Max, 0)
MODEL_WITH_SCALAR(Mins, Min, 0)
MODEL_WITH_SCALAR(LeakyRelu, LeakyRelu, 0)
MODEL_WITH_SCALAR(Subs, Sub, MODEL_950)
MODEL_WITH_SCALAR(Divs, Div, MODEL_950)
MODEL_WITH_SCALAR(Ands, And, MODEL_950)
MODEL_WITH_SCALAR(Ors, Or, MODEL_950)
MODEL_SHIFT(ShiftLeft)
MODEL_SHIFT(ShiftRight)
MODEL_UNARY(Not, 0)
MODEL_UNARY(Abs, 0)
MODEL_UNARY(Relu, 0)
MODEL_UNARY(Exp, 0)
MODEL_UNARY(Ln, 0)
MODEL_UNARY(Sqrt, 0)
MODEL_UNARY(Rsqrt, 0)
MODEL_UNARY(Reciprocal, 0)
MODEL_UNARY(Neg, MODEL_950)
MODEL_FROM_OTHER_TYPE(Axpy, const U& scalar, MODEL_STEP(Axpy, MulAddDst, U, &scalar, {}, 0))
MODEL_FROM_OTHER_TYPE(Cast, RoundMode mode, MODEL_STEP(Cast, Cast, U, nullptr, mode, 0))

template <class T>
MODEL_INLINE void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, int32_t count) {
    shmemtest::model::vector_by_count(MODEL_STEP(Duplicate, Duplicate, T, &scalarValue, {}, 0),
                                      count, dst.address_);
}

template <class T, bool isSetMask = true>
MODEL_INLINE void Duplicate(const LocalTensor<T>& dst, const T& scalarValue,
                            shmemtest::model::Mask mask, uint8_t repeatTime,
                            uint16_t dstBlockStride, uint8_t dstRepeatStride) {
    shmemtest::model::vector_by_mask(MODEL_STEP(Duplicate, Duplicate, T, &scalarValue, {}, 0),
                                     mask.used_if(isSetMask), repeatTime,
                                     {&dst.address_, dstBlockStride, dstRepeatStride});
}

template <class T>
MODEL_INLINE void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {
    using namespace shmemtest::model;
    vector_by_count(TensorAndScalar<T>(dst, src, 1).step("Duplicate", Formula::kDuplicate), count,
                    dst.address_);
}

template <class T, RoundMode roundMode>
MODEL_INLINE void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    shmemtest::model::vector_by_count(
        MODEL_STEP(Truncate, Truncate, T, nullptr, roundMode, MODEL_950), count, dst.address_,
        &src.address_);
}

template <class = void, class = void, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T,
          class A, class B>
MODEL_INLINE void MulsCast(const LocalTensor<T>& dst, const A& src0, const B& src1,
                           uint32_t count) {
    using namespace shmemtest::model;
    const TensorAndScalar<float> sources(src0, src1, config.scalarTensorIndex);
    Step step = sources.step("MulsCast", Formula::kMulCast, Step::kOnly950);
    step.element = element_of<T>();
    step.mode = RoundMode::CAST_ROUND;
    vector_by_count(step, count, dst.address_, sources.tensor);
}

#undef MODEL_SHIFT
#undef MODEL_FROM_OTHER_TYPE
#undef MODEL_UNARY
#undef MODEL_WITH_SCALAR
#undef MODEL_MIXED
#undef MODEL_BINARY
#undef MODEL_BINARY_OF
#undef MODEL_950
#undef MODEL_CONFIGURED
#undef MODEL_STEP

}  // namespace AscendC
