// What the scalar unit computes: rounding up, counting bits and converting.
#pragma once

#include "ascendc/formula.h"

namespace shmemtest::model {

MODEL_API void convert_scalar(Element to_element, void* to, Element from_element, const void* from,
                              AscendC::RoundMode mode);

}  // namespace shmemtest::model

namespace AscendC {

MODEL_INLINE constexpr int32_t CeilDivision(int32_t num1, int32_t num2) {
    return num2 == 0 ? 0 : (num1 + num2 - 1) / num2;
}
MODEL_INLINE constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
MODEL_INLINE constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
MODEL_INLINE constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
MODEL_INLINE constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

// The place of the lowest bit that has the value, or -1.
template <int countValue>
MODEL_INLINE int64_t GetSFFValue(uint64_t valueIn) {
    return __builtin_ffsll(countValue ? valueIn : ~valueIn) - 1;
}
template <int countValue>
MODEL_INLINE int64_t GetBitCount(uint64_t valueIn) {
    return __builtin_popcountll(countValue ? valueIn : ~valueIn);
}
MODEL_INLINE int64_t CountLeadingZero(uint64_t valueIn) {
    return valueIn ? __builtin_clzll(valueIn) : 64;
}
// Not counting the sign bit itself. For 0 and -1 the answer is -1.
MODEL_INLINE int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
    return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clrsbll(valueIn);
}

template <int countValue>
MODEL_INLINE int64_t ScalarGetSFFValue(uint64_t valueIn) {
    return GetSFFValue<countValue>(valueIn);
}
template <int countValue>
MODEL_INLINE int64_t ScalarGetCountOfValue(uint64_t valueIn) {
    return GetBitCount<countValue>(valueIn);
}
MODEL_INLINE int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }

template <class T, class U, RoundMode roundMode>
MODEL_INLINE U ScalarCast(T valueIn) {
    using namespace shmemtest::model;
    U result;
    convert_scalar(element_of<U>(), &result, element_of<T>(), &valueIn, roundMode);
    return result;
}
template <class T, class U, RoundMode roundMode>
MODEL_INLINE U Cast(T valueIn) {
    return ScalarCast<T, U, roundMode>(valueIn);
}

template <class T>
MODEL_INLINE float ToFloat(const T& value) {
    return ScalarCast<T, float, RoundMode::CAST_NONE>(value);
}
template <>
MODEL_INLINE float ToFloat(const float& value) {
    return value;
}
MODEL_INLINE bfloat16_t ToBfloat16(float value) { return static_cast<bfloat16_t>(value); }
template <class T>
MODEL_INLINE float Cast(const T& value) {
    return ToFloat(value);
}
MODEL_INLINE bfloat16_t Cast(const float& value) { return ToBfloat16(value); }

}  // namespace AscendC
