// Vector operations, in the forms that take an element count.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {
enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD
};
}

namespace shmemtest::model {

enum class Arithmetic : uint8_t { kAdd, kSub, kMul, kMax, kMin };

MODEL_API void combine_tensors(Arithmetic operation, Element element, const AscendC::TBuffAddr& to,
                               const AscendC::TBuffAddr& left, const AscendC::TBuffAddr& right,
                               uint32_t count);
MODEL_API void combine_with_scalar(Arithmetic operation, Element element,
                                   const AscendC::TBuffAddr& to, const AscendC::TBuffAddr& left,
                                   const void* right, uint32_t count);
MODEL_API void duplicate(Element element, const AscendC::TBuffAddr& to, const void* value,
                         uint32_t count);
MODEL_API void cast(Element to_element, const AscendC::TBuffAddr& to, Element from_element,
                    const AscendC::TBuffAddr& from, AscendC::RoundMode mode, uint32_t count);

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_ARITHMETIC(Name)                                                                \
    template <class T>                                                                        \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,             \
                           const LocalTensor<T>& src1, const int32_t& count) {                \
        using namespace shmemtest::model;                                                     \
        combine_tensors(Arithmetic::k##Name, element_of<T>(), dst.address_, src0.address_,    \
                        src1.address_, count);                                                \
    }                                                                                         \
    template <class T, bool isSetMask = true>                                                 \
    MODEL_INLINE void Name##s(const LocalTensor<T>& dst, const LocalTensor<T>& src,           \
                              const T& scalarValue, const int32_t& count) {                   \
        using namespace shmemtest::model;                                                     \
        combine_with_scalar(Arithmetic::k##Name, element_of<T>(), dst.address_, src.address_, \
                            &scalarValue, count);                                             \
    }
MODEL_ARITHMETIC(Add)
MODEL_ARITHMETIC(Sub)
MODEL_ARITHMETIC(Mul)
MODEL_ARITHMETIC(Max)
MODEL_ARITHMETIC(Min)
#undef MODEL_ARITHMETIC

template <class T>
MODEL_INLINE void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, const int32_t& count) {
    shmemtest::model::duplicate(shmemtest::model::element_of<T>(), dst.address_, &scalarValue,
                                count);
}

template <class T, class U>
MODEL_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                       const RoundMode& roundMode, const uint32_t count) {
    using namespace shmemtest::model;
    cast(element_of<T>(), dst.address_, element_of<U>(), src.address_, roundMode, count);
}

}  // namespace AscendC
