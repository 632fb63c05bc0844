// What libraries of products ask about an operand's type, and about L1.
#pragma once

#include "ascendc/narrow_types.h"

namespace AscendC {

// The 910B keeps 128 bytes of it for messages between cores.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 2201
constexpr uint32_t TOTAL_L1_SIZE = (512 << 10) - 128;
#else
constexpr uint32_t TOTAL_L1_SIZE = 512 << 10;
#endif

// How many elements a fractal's row holds.
template <class T>
MODEL_INLINE constexpr int32_t AuxGetC0Size() {
    return 256 / SizeOfBits<T>::value;
}

template <class T, bool isMx = false>
struct GetL0DataType {
    using Type = T;
};
template <>
struct GetL0DataType<fp8_e4m3fn_t, true> {
    using Type = mx_fp8_e4m3_t;
};
template <>
struct GetL0DataType<fp8_e5m2_t, true> {
    using Type = mx_fp8_e5m2_t;
};

}  // namespace AscendC
