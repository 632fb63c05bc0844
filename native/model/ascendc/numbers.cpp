#include "ascendc/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>

#include "ascendc/small_numbers.h"

#if defined(__F16C__)
#include <immintrin.h>
#endif

namespace shmemtest::model {
namespace {

using AscendC::RoundMode;

// 16-bit floats are worked on as this many 32-bit ones at a time.
constexpr size_t kChunk = 512;

template <class To, class From>
To bits_as(From value) {
    To result;
    std::memcpy(static_cast<void*>(&result), &value, sizeof result);
    return result;
}

template <class Visit>
void with_type(Element element, Visit visit) {
    switch (element) {
        case Element::kHalf:
            return visit(half{});
        case Element::kBfloat16:
            return visit(bfloat16_t{});
        case Element::kFloat:
            return visit(float{});
        case Element::kInt8:
            return visit(int8_t{});
        case Element::kInt16:
            return visit(int16_t{});
        case Element::kUint16:
            return visit(uint16_t{});
        case Element::kInt32:
            return visit(int32_t{});
        case Element::kUint32:
            return visit(uint32_t{});
        case Element::kInt64:
            return visit(int64_t{});
        case Element::kUint64:
            return visit(uint64_t{});
        default:
            return visit(uint8_t{});
    }
}

#if defined(__aarch64__)
float widen(half value) { return bits_as<__fp16>(value); }
void narrow(half& to, float value) { to.bits = bits_as<uint16_t>(static_cast<__fp16>(value)); }
#else
float widen(half value) {
    const uint32_t shifted = uint32_t{value.bits & 0x7fffu} << 13;
    const float magnitude = shifted >= 0x0f800000 ? bits_as<float>(shifted | 0x7f800000)
                                                  : bits_as<float>(shifted) * 0x1p112f;
    return value.bits & 0x8000 ? -magnitude : magnitude;
}

void narrow(half& to, float value) {
    const uint32_t magnitude = bits_as<uint32_t>(value) & 0x7fffffff;
    if (magnitude >= bits_as<uint32_t>(65536.0f)) {
        to.bits = value != value ? 0x7e00 : 0x7c00;
    } else if (magnitude < bits_as<uint32_t>(0x1p-14f)) {
        to.bits = std::nearbyint(bits_as<float>(magnitude) * 0x1p24f);
    } else {
        to.bits = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    }
    to.bits |= bits_as<uint32_t>(value) >> 16 & 0x8000;
}
#endif

float widen(bfloat16_t value) { return bits_as<float>(uint32_t{value.bits} << 16); }

void narrow(bfloat16_t& to, float value) {
    const uint32_t bits = bits_as<uint32_t>(value);
    to.bits = (value != value ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <class T>
T widen(T value) {
    return value;
}

template <class T>
void narrow(T& to, float value) {
    if constexpr (std::is_integral_v<T>) {
        using Limits = std::numeric_limits<T>;
        value = value != value
                    ? 0
                    : std::clamp<float>(std::nearbyint(value), Limits::min(), Limits::max());
    }
    to = value;
}

template <class T>
void widen_all(float* to, const T* from, size_t count) {
    size_t index = 0;
#if defined(__F16C__)
    for (; std::is_same_v<T, half> && index + 8 <= count; index += 8) {
        _mm256_storeu_ps(to + index,
                         _mm256_cvtph_ps(_mm_loadu_si128((const __m128i*)(from + index))));
    }
#endif
    for (; index < count; ++index) to[index] = widen(from[index]);
}

template <class T>
void narrow_all(T* to, const float* from, size_t count) {
    size_t index = 0;
#if defined(__F16C__)
    for (; std::is_same_v<T, half> && index + 8 <= count; index += 8) {
        _mm_storeu_si128((__m128i*)(to + index),
                         _mm256_cvtps_ph(_mm256_loadu_ps(from + index), _MM_FROUND_TO_NEAREST_INT));
    }
#endif
    for (; index < count; ++index) narrow(to[index], from[index]);
}

template <class T, class Function>
void map(T* to, const T* left, const T* right, size_t count, Function function) {
#pragma GCC ivdep
    for (size_t index = 0; index < count; ++index) to[index] = function(left[index], right[index]);
}

// Max and Min pass a NaN on, so that poison shows in the result.
template <class T>
void combine_native(Arithmetic operation, T* to, const T* left, const T* right, size_t count) {
    switch (operation) {
        case Arithmetic::kAdd:
            return map(to, left, right, count, [](T a, T b) { return a + b; });
        case Arithmetic::kSub:
            return map(to, left, right, count, [](T a, T b) { return a - b; });
        case Arithmetic::kMul:
            return map(to, left, right, count, [](T a, T b) { return a * b; });
        case Arithmetic::kMax:
            return map(to, left, right, count, [](T a, T b) { return (a > b) | (a != a) ? a : b; });
        case Arithmetic::kMin:
            return map(to, left, right, count, [](T a, T b) { return (a < b) | (a != a) ? a : b; });
    }
}

// Starts from the nearest float, and steps to its neighbour if the mode prefers that.
template <class T>
T round_to_float(long double value, RoundMode mode) {
    using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    T nearest;
    narrow(nearest, value);
    const long double near = widen(nearest);
    if (near == value || value != value) return nearest;
    const bool overshot = std::abs(near) > std::abs(value);
    const T other = bits_as<T>(Bits(bits_as<Bits>(nearest) + (overshot ? -1 : 1)));
    const bool tie = near - value == value - widen(other);
    const bool step = (mode == RoundMode::CAST_FLOOR && near > value) ||
                      (mode == RoundMode::CAST_CEIL && near < value) ||
                      (mode == RoundMode::CAST_TRUNC && overshot) ||
                      (mode == RoundMode::CAST_ROUND && tie && !overshot) ||
                      (mode == RoundMode::CAST_ODD && bits_as<Bits>(nearest) % 2 == 0);
    return step ? other : nearest;
}

void convert_each(Element to_element, uint8_t* to, Element from_element, const uint8_t* from,
                  size_t count, RoundMode mode, bool saturates) {
    const uint32_t to_bytes = size_of(to_element), from_bytes = size_of(from_element);
    for (size_t index = 0; index < count; ++index) {
        const int shift = index % 2 * 4;
        long double value = is_4_bit(from_element)
                                ? small_value(from_element, from[index / 2] >> shift)
                                : read_number(from_element, from + index * from_bytes);
        if (to_element == from_element) value = round_to_integer(value, mode);
        if (is_4_bit(to_element)) {
            const uint8_t code = small_code(to_element, value, mode, saturates);
            to[index / 2] = shift ? to[index / 2] | code << shift : code;
        } else {
            round_number(to_element, to + index * to_bytes, value, mode, saturates);
        }
    }
}

void widen_all(float* to, Element element, const void* from, size_t count) {
    with_type(element,
              [&](auto type) { widen_all(to, static_cast<const decltype(type)*>(from), count); });
}

void narrow_all(Element element, void* to, const float* from, size_t count) {
    with_type(element,
              [&](auto type) { narrow_all(static_cast<decltype(type)*>(to), from, count); });
}

}  // namespace

uint32_t size_of(Element element) {
    uint32_t bytes = 0;
    with_type(element, [&](auto type) { bytes = sizeof type; });
    return bytes;
}

const char* name_of(Element element) {
    static constexpr const char* kNames[] = {
        "half",       "bfloat16_t", "float",      "int8_t",       "uint8_t",      "int16_t",
        "uint16_t",   "int32_t",    "uint32_t",   "int64_t",      "uint64_t",     "fp8_e4m3fn_t",
        "fp8_e5m2_t", "fp8_e8m0_t", "hifloat8_t", "fp4x2_e2m1_t", "fp4x2_e1m2_t", "int4b_t"};
    return kNames[static_cast<int>(element)];
}

long double read_number(Element element, const void* from) {
    if (is_small(element)) return small_value(element, *static_cast<const uint8_t*>(from));
    long double value = 0;
    with_type(element,
              [&](auto type) { value = widen(*static_cast<const decltype(type)*>(from)); });
    return value;
}

void write_number(Element element, void* to, long double value) {
    if (is_small(element)) return round_number(element, to, value, RoundMode::CAST_RINT, true);
    with_type(element, [&](auto type) {
        using T = decltype(type);
        if constexpr (std::is_integral_v<T>) {
            using Limits = std::numeric_limits<T>;
            type =
                value != value ? 0 : std::clamp<long double>(value, Limits::min(), Limits::max());
        } else {
            narrow(type, value);
        }
        *static_cast<T*>(to) = type;
    });
}

long double round_to_integer(long double value, RoundMode mode) {
    switch (mode) {
        case RoundMode::CAST_FLOOR:
            return std::floor(value);
        case RoundMode::CAST_CEIL:
            return std::ceil(value);
        case RoundMode::CAST_ROUND:
            return std::round(value);
        case RoundMode::CAST_TRUNC:
            return std::trunc(value);
        default:
            return std::nearbyint(value);
    }
}

void round_number(Element element, void* to, long double value, RoundMode mode, bool saturates) {
    if (is_small(element)) {
        *static_cast<uint8_t*>(to) = small_code(element, value, mode, saturates);
        return;
    }
    with_type(element, [&](auto type) {
        using T = decltype(type);
        if constexpr (std::is_integral_v<T>) {
            using Limits = std::numeric_limits<T>;
            value = value != value ? 0 : round_to_integer(value, mode);
            type = saturates || std::isinf(value)
                       ? T(std::clamp<long double>(value, Limits::min(), Limits::max()))
                       : T(static_cast<__int128>(std::fmod(value, 0x1p64L)));
        } else if constexpr (sizeof(T) == 2) {
            type = round_to_float<T>(saturates && value != value ? 0 : value, mode);
            // The largest finite number comes just before infinity.
            type.bits -= saturates && std::isinf(widen(type));
        } else {
            type = round_to_float<T>(value, mode);
        }
        *static_cast<T*>(to) = type;
    });
}

uint16_t narrow_float(Element format, float value) {
    half as_half;
    bfloat16_t as_bfloat16;
    narrow(as_half, value);
    narrow(as_bfloat16, value);
    return format == Element::kHalf ? as_half.bits : as_bfloat16.bits;
}

float widen_float(Element format, uint16_t bits) {
    return format == Element::kHalf ? widen(bits_as<half>(bits)) : widen(bits_as<bfloat16_t>(bits));
}

void combine(Arithmetic operation, Element element, void* to, const void* left, const void* right,
             size_t count) {
    with_type(element, [&](auto type) {
        using T = decltype(type);
        const auto [target, a, b] = std::tuple(static_cast<T*>(to), static_cast<const T*>(left),
                                               static_cast<const T*>(right));
        if constexpr (std::is_arithmetic_v<T>) {
            combine_native(operation, target, a, b, count);
        } else {
            for (size_t done = 0; done < count; done += kChunk) {
                float wide_a[kChunk], wide_b[kChunk];
                const size_t length = std::min(kChunk, count - done);
                widen_all(wide_a, a + done, length);
                widen_all(wide_b, b + done, length);
                combine_native(operation, wide_a, wide_a, wide_b, length);
                narrow_all(target + done, wide_a, length);
            }
        }
    });
}

void convert(Element to_element, void* to, Element from_element, const void* from, size_t count,
             RoundMode mode, std::optional<bool> saturates) {
    const uint32_t to_bytes = size_of(to_element);
    const uint32_t from_bytes = size_of(from_element);
    auto* target = static_cast<uint8_t*>(to);
    const auto* source = static_cast<const uint8_t*>(from);
    const bool to_nearest = mode == RoundMode::CAST_NONE || mode == RoundMode::CAST_RINT;
    const bool usually_saturates = is_integer(to_element) || is_small(to_element);
    const bool is_usual = !is_small(to_element) && !is_small(from_element) &&
                          to_element != from_element &&
                          saturates.value_or(usually_saturates) == usually_saturates;
    if (to_element == Element::kFloat && from_bytes <= 2 && !is_small(from_element)) {
        widen_all(static_cast<float*>(to), from_element, from, count);
    } else if (is_usual && to_nearest && from_element == Element::kFloat && to_bytes <= 2) {
        narrow_all(to_element, to, static_cast<const float*>(from), count);
    } else if (is_usual && to_nearest && from_bytes <= 2 && to_bytes <= 2) {
        for (size_t done = 0; done < count; done += kChunk) {
            float wide[kChunk];
            const size_t length = std::min(kChunk, count - done);
            widen_all(wide, from_element, source + done * from_bytes, length);
            narrow_all(to_element, target + done * to_bytes, wide, length);
        }
    } else {
        convert_each(to_element, target, from_element, source, count, mode,
                     saturates.value_or(usually_saturates));
    }
}

}  // namespace shmemtest::model
