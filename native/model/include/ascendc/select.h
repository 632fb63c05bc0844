// Comparisons, which make a bit of each element, and selections by such bits.
#pragma once

#include "ascendc/vector.h"

namespace AscendC {
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
}

namespace shmemtest::model {

// The step gives the name, the type and any scalar. Null bits stand for the CmpMask register.
MODEL_API void compare(const Step& step, AscendC::CMPMODE mode, Extent extent,
                       const AscendC::TBuffAddr* bits, const Strided& left,
                       const Strided& right = {});
MODEL_API void select(const Step& step, AscendC::SELMODE mode, Extent extent, const Strided& to,
                      const AscendC::TBuffAddr* bits, const Strided& left,
                      const Strided& right = {});
MODEL_API void vector_move_compare_mask(const AscendC::TBuffAddr& tensor, bool to_register);

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_STEP(Name) {#Name, {}, shmemtest::model::element_of<T>()}
#define MODEL_SOURCES MODEL_SOURCE(&src0.address_, src0), MODEL_SOURCE(&src1.address_, src1)

template <class T, class U>
MODEL_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0,
                          const LocalTensor<T>& src1, CMPMODE cmpMode, uint32_t count) {
    shmemtest::model::compare(MODEL_STEP(Compare), cmpMode, {nullptr, count}, &dst.address_,
                              {&src0.address_}, {&src1.address_});
}

template <class T, class U, bool isSetMask = true>
MODEL_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0,
                          const LocalTensor<T>& src1, CMPMODE cmpMode, shmemtest::model::Mask mask,
                          uint8_t repeatTime, const BinaryRepeatParams& params) {
    mask = mask.used_if(isSetMask);
    shmemtest::model::compare(MODEL_STEP(Compare), cmpMode, {&mask, repeatTime}, &dst.address_,
                              MODEL_SOURCES);
}

template <class T, bool isSetMask = true>
MODEL_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
                          shmemtest::model::Mask mask, const BinaryRepeatParams& params) {
    mask = mask.used_if(isSetMask);
    shmemtest::model::compare(MODEL_STEP(Compare), cmpMode, {&mask, 1}, nullptr, MODEL_SOURCES);
}

template <class T>
MODEL_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
    shmemtest::model::vector_move_compare_mask(dst.address_, false);
}
template <class T>
MODEL_INLINE void SetCmpMask(const LocalTensor<T>& src) {
    shmemtest::model::vector_move_compare_mask(src.address_, true);
}

#define MODEL_SCALAR_SOURCES                                                    \
    using Tensor = std::conditional_t<shmemtest::model::kIsTensor<A>, A, B>;    \
    const shmemtest::model::TensorAndScalar<typename Tensor::PrimType> sources( \
        src0, src1, config.scalarTensorIndex)
#define MODEL_COMPARES(Name)                                                                 \
    template <class = void, class = void, bool isSetMask = true,                             \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B> \
    MODEL_INLINE void Name(const LocalTensor<U>& dst, const A& src0, const B& src1,          \
                           CMPMODE cmpMode, uint32_t count) {                                \
        MODEL_SCALAR_SOURCES;                                                                \
        shmemtest::model::compare(sources.step(#Name, {}), cmpMode, {nullptr, count},        \
                                  &dst.address_, {sources.tensor});                          \
    }                                                                                        \
    template <class = void, class = void, bool isSetMask = true,                             \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B> \
    MODEL_INLINE void Name(const LocalTensor<U>& dst, const A& src0, const B& src1,          \
                           CMPMODE cmpMode, shmemtest::model::Mask mask, uint8_t repeatTime, \
                           const UnaryRepeatParams& params) {                                \
        MODEL_SCALAR_SOURCES;                                                                \
        mask = mask.used_if(isSetMask);                                                      \
        shmemtest::model::compare(sources.step(#Name, {}), cmpMode, {&mask, repeatTime},     \
                                  &dst.address_, MODEL_SOURCE(sources.tensor, src));         \
    }
MODEL_COMPARES(Compares)
MODEL_COMPARES(CompareScalar)

// The mode says whether the second of two tensors is a whole source, or holds a scalar.
template <class = void, class = void, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>
MODEL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0,
                         const B& src1, SELMODE selMode, shmemtest::model::Mask mask,
                         uint8_t repeatTime, const BinaryRepeatParams& params) {
    using namespace shmemtest::model;
    mask = mask.used_if(isSetMask);
    if constexpr (kIsTensor<A> && kIsTensor<B>) {
        if (selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE)
            return select(MODEL_STEP(Select), selMode, {&mask, repeatTime}, MODEL_TARGET,
                          &selMask.address_, MODEL_SOURCES);
    }
    const TensorAndScalar<T> sources(src0, src1, config.scalarTensorIndex);
    select(sources.step("Select", {}), selMode, {&mask, repeatTime}, MODEL_TARGET,
           &selMask.address_, MODEL_SOURCE(sources.tensor, src0));
}

template <class = void, class = void, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T,
          class U, class A, class B>
MODEL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const A& src0,
                         const B& src1, SELMODE selMode, uint32_t count) {
    using namespace shmemtest::model;
    if constexpr (kIsTensor<A> && kIsTensor<B>) {
        if (selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE)
            return select(MODEL_STEP(Select), selMode, {nullptr, count}, {&dst.address_},
                          &selMask.address_, {&src0.address_}, {&src1.address_});
    }
    const TensorAndScalar<T> sources(src0, src1, config.scalarTensorIndex);
    select(sources.step("Select", {}), selMode, {nullptr, count}, {&dst.address_},
           &selMask.address_, {sources.tensor});
}

// SetCmpMask gives these two what they lack: the bits or their address, and the scalar.
template <class T, SELMODE selMode>
MODEL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                         const LocalTensor<T>& src1, uint8_t repeatTime,
                         const BinaryRepeatParams& params) {
    const auto mask = shmemtest::model::Mask(MASK_PLACEHOLDER).used_if(false);
    shmemtest::model::select(MODEL_STEP(Select), selMode, {&mask, repeatTime}, MODEL_TARGET,
                             nullptr, MODEL_SOURCES);
}

template <class T, class U>
MODEL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,
                         const LocalTensor<T>& src0, uint8_t repeatTime,
                         const BinaryRepeatParams& params) {
    const auto mask = shmemtest::model::Mask(MASK_PLACEHOLDER).used_if(false);
    shmemtest::model::select(MODEL_STEP(Select), SELMODE::VSEL_TENSOR_SCALAR_MODE,
                             {&mask, repeatTime}, MODEL_TARGET, &selMask.address_,
                             MODEL_SOURCE(&src0.address_, src0));
}

#undef MODEL_COMPARES
#undef MODEL_SCALAR_SOURCES
#undef MODEL_SOURCES
#undef MODEL_STEP

}  // namespace AscendC
