#include "ascendc/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>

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
        case Element::kUint8:
            return visit(uint8_t{});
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

void convert_one(Element to_element, void* to, Element from_element, const void* from,
                 RoundMode mode) {
    long double value = 0;
    with_type(from_element,
              [&](auto type) { value = widen(*static_cast<const decltype(type)*>(from)); });
    with_type(to_element, [&](auto type) {
        using T = decltype(type);
        if constexpr (std::is_integral_v<T>) {
            using Limits = std::numeric_limits<T>;
            type = value != value ? 0
                                  : std::clamp<long double>(round_to_integer(value, mode),
                                                            Limits::min(), Limits::max());
        } else {
            type = round_to_float<T>(
                to_element == from_element ? round_to_integer(value, mode) : value, mode);
        }
        *static_cast<T*>(to) = type;
    });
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
    static constexpr const char* kNames[] = {"half",     "bfloat16_t", "float",    "int8_t",
                                             "uint8_t",  "int16_t",    "uint16_t", "int32_t",
                                             "uint32_t", "int64_t",    "uint64_t"};
    return kNames[static_cast<int>(element)];
}

long double read_number(Element element, const void* from) {
    long double value = 0;
    with_type(element,
              [&](auto type) { value = widen(*static_cast<const decltype(type)*>(from)); });
    return value;
}

void write_number(Element element, void* to, long double value) {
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
             RoundMode mode) {
    const uint32_t to_bytes = size_of(to_element);
    const uint32_t from_bytes = size_of(from_element);
    auto* target = static_cast<uint8_t*>(to);
    const auto* source = static_cast<const uint8_t*>(from);
    const bool to_nearest = mode == RoundMode::CAST_NONE || mode == RoundMode::CAST_RINT;
    if (to_element == Element::kFloat && from_bytes <= 2) {
        widen_all(static_cast<float*>(to), from_element, from, count);
    } else if (to_nearest && from_element == Element::kFloat && to_bytes <= 2) {
        narrow_all(to_element, to, static_cast<const float*>(from), count);
    } else if (to_nearest && from_bytes <= 2 && to_bytes <= 2) {
        for (size_t done = 0; done < count; done += kChunk) {
            float wide[kChunk];
            const size_t length = std::min(kChunk, count - done);
            widen_all(wide, from_element, source + done * from_bytes, length);
            narrow_all(to_element, target + done * to_bytes, wide, length);
        }
    } else {
        for (size_t index = 0; index < count; ++index) {
            convert_one(to_element, target + index * to_bytes, from_element,
                        source + index * from_bytes, mode);
        }
    }
}

}  // namespace shmemtest::model
