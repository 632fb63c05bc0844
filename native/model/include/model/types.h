// The built-in types of Ascend C.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#define MODEL_API __attribute__((visibility("default")))
#define MODEL_INLINE __attribute__((always_inline)) inline

// In Ascend C, both kernels and hosts may call what the model's headers declare, except between
// these two and in the folders that build/dialect.py lists. Plain C++ has no qualifiers.
#ifdef __CCE__
#define MODEL_HOST_ONLY_BEGIN _Pragma("clang force_cuda_host_device end")
#define MODEL_HOST_ONLY_END _Pragma("clang force_cuda_host_device begin")
#else
#define MODEL_HOST_ONLY_BEGIN
#define MODEL_HOST_ONLY_END
#define __aicore__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#endif

enum pipe_t {
    PIPE_S = 0,
    PIPE_V,
    PIPE_M,
    PIPE_MTE1,
    PIPE_MTE2,
    PIPE_MTE3,
    PIPE_ALL,
    PIPE_FIX = 10,
};

enum event_t {
    EVENT_ID0,
    EVENT_ID1,
    EVENT_ID2,
    EVENT_ID3,
    EVENT_ID4,
    EVENT_ID5,
    EVENT_ID6,
    EVENT_ID7
};

namespace shmemtest::model {

enum class Element : uint8_t {
    kHalf,
    kBfloat16,
    kFloat,
    kInt8,
    kUint8,
    kInt16,
    kUint16,
    kInt32,
    kUint32,
    kInt64,
    kUint64,
    // Only conversions compute with these.
    kFp8E4m3,
    kFp8E5m2,
    kFp8E8m0,
    kHifloat8,
    // Two of these lie in each byte, the first in its low bits.
    kFp4E2m1,
    kFp4E1m2,
    kInt4,
};

MODEL_API uint16_t narrow_float(Element format, float value);
MODEL_API float widen_float(Element format, uint16_t bits);

template <Element kFormat>
struct Float16 {
    Float16() = default;
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    Float16(T value) : bits(narrow_float(kFormat, static_cast<float>(value))) {}
    operator float() const { return widen_float(kFormat, bits); }

    Float16& operator+=(float other) { return *this = *this + other; }
    Float16& operator-=(float other) { return *this = *this - other; }
    Float16& operator*=(float other) { return *this = *this * other; }
    Float16& operator/=(float other) { return *this = *this / other; }

    uint16_t bits;
};

}  // namespace shmemtest::model

#ifdef __CCE__
using half = __fp16;
using bfloat16_t = __bf16;
#else
using half = shmemtest::model::Float16<shmemtest::model::Element::kHalf>;
using bfloat16_t = shmemtest::model::Float16<shmemtest::model::Element::kBfloat16>;
#endif

struct fp8_e4m3fn_t {
    uint8_t bits;
};
struct fp8_e5m2_t {
    uint8_t bits;
};
struct fp8_e8m0_t {
    uint8_t bits;
};

namespace shmemtest::model {

template <class T>
constexpr Element element_of() {
    if constexpr (std::is_same_v<T, half>) {
        return Element::kHalf;
    } else if constexpr (std::is_same_v<T, bfloat16_t>) {
        return Element::kBfloat16;
    } else if constexpr (std::is_same_v<T, float>) {
        return Element::kFloat;
    } else {
        static_assert(std::is_integral_v<T>, "vector operations do not take this element type");
        constexpr int kWidthStep = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 2 : sizeof(T) == 4 ? 4 : 6;
        return Element(static_cast<int>(Element::kInt8) + kWidthStep + std::is_unsigned_v<T>);
    }
}

// Keeps a parameter out of template argument deduction.
template <class T>
using Exactly = std::enable_if_t<true, T>;

}  // namespace shmemtest::model
