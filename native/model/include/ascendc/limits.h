// The extreme and special values of each type.
#pragma once

#include "ascendc/vector.h"

namespace AscendC {

template <class T>
struct NumericLimits {
// The arguments are the value's bits in an integer type, and in a float type.
#define MODEL_LIMIT(Name, of_integer, of_float)                                   \
    MODEL_INLINE static constexpr T Name() {                                      \
        return __builtin_bit_cast(                                                \
            T, static_cast<Bits>(std::is_integral_v<T> ? of_integer : of_float)); \
    }                                                                             \
    MODEL_INLINE static void Name(const LocalTensor<T>& dst, uint32_t count) {    \
        Duplicate(dst, Name(), count);                                            \
    }

    MODEL_LIMIT(Max, ~kLowest, kInfinity - 1)
    MODEL_LIMIT(Lowest, kLowest, kSign + kInfinity - 1)
    MODEL_LIMIT(Min, kLowest, kUnit)
    MODEL_LIMIT(Infinity, 0, kInfinity)
    MODEL_LIMIT(NegativeInfinity, 0, kSign + kInfinity)
    MODEL_LIMIT(QuietNaN, 0, kInfinity + kUnit / 2)
    MODEL_LIMIT(SignalingNaN, 0, kInfinity + kUnit / 4)
    MODEL_LIMIT(DeNormMin, 0, 1)
#undef MODEL_LIMIT

private:
    using Bits = std::conditional_t<sizeof(T) == 1, uint8_t,
                                    std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>;
    static constexpr uint32_t kSign = 1u << (8 * sizeof(T) - 1);
    static constexpr uint32_t kLowest = std::is_signed_v<T> ? kSign : 0;
    // The lowest bit of a float's exponent.
    static constexpr uint32_t kUnit = 1 << (sizeof(T) == 4 ? 23 : std::is_same_v<T, half> ? 10 : 7);
    static constexpr uint32_t kInfinity = kSign - kUnit;
};

}  // namespace AscendC
