#include "ascendc/small_numbers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::RoundMode;
using E = Element;

constexpr int kFormats = static_cast<int>(E::kInt4) - static_cast<int>(E::kFp8E4m3);

float ieee_size(int code, int fraction_bits, int bias) {
    const int exponent = code >> fraction_bits, fraction = code & ((1 << fraction_bits) - 1);
    return std::ldexp(fraction + (exponent ? 1 << fraction_bits : 0),
                      std::max(exponent, 1) - bias - fraction_bits);
}

// A prefix gives the exponent's length. The exponent has a sign and an implied leading one.
float hifloat_size(int code) {
    if (code < 8) return code ? std::ldexp(1, code - 23) : 0;
    const int length = code >= 32 ? (code >> 5) + 1 : code >> 4;
    const int fraction_bits = std::min(3, 5 - length);
    const int field = code >> fraction_bits & ((1 << length) - 1), top = 1 << length >> 1;
    const int exponent = field & top ? -field : field | top;
    return std::ldexp((1 << fraction_bits) + code % (1 << fraction_bits), exponent - fraction_bits);
}

// Of a code without its sign, as if the format had no infinity and no NaN.
float plain_size(Element element, int code) {
    switch (element) {
        case E::kFp8E4m3:
            return ieee_size(code, 3, 7);
        case E::kFp8E5m2:
            return ieee_size(code, 2, 15);
        case E::kFp4E2m1:
            return ieee_size(code, 1, 1);
        case E::kFp4E1m2:
            return ieee_size(code, 2, 1);
        default:
            return hifloat_size(code);
    }
}

// The code that follows the largest number. The 4-bit formats have none.
int overflow_code(Element element) {
    return element == E::kFp8E4m3 ? 0x7f : element == E::kFp8E5m2 ? 0x7c : 0x6f;
}

using Steps = std::vector<std::pair<float, uint8_t>>;

// Sizes and their codes, rising. In an 8-bit format the last is the overflow.
const Steps& steps_of(Element element) {
    static const auto& all = *new auto([] {
        std::array<Steps, kFormats> formats;
        for (int index = 0; index < kFormats; ++index) {
            const auto format = Element(static_cast<int>(E::kFp8E4m3) + index);
            const int last = is_4_bit(format) ? 7 : format == E::kFp8E5m2 ? 0x7c : 0x7f;
            for (int code = 0; code <= last; ++code)
                formats[index].emplace_back(plain_size(format, code), code);
            std::sort(formats[index].begin(), formats[index].end());
        }
        return formats;
    }());
    return all[static_cast<int>(element) - static_cast<int>(E::kFp8E4m3)];
}

bool rounds_away(RoundMode mode, bool is_negative, long double past_middle, bool low_is_odd) {
    switch (mode) {
        case RoundMode::CAST_FLOOR:
            return is_negative;
        case RoundMode::CAST_CEIL:
            return !is_negative;
        case RoundMode::CAST_TRUNC:
            return false;
        case RoundMode::CAST_ROUND:
            return past_middle >= 0;
        default:
            return past_middle > 0 || (past_middle == 0 && low_is_odd);
    }
}

}  // namespace

float small_value(Element element, uint8_t code) {
    if (element == E::kInt4) return (code & 7) - (code & 8);
    if (element == E::kFp8E8m0) return code == 0xff ? NAN : std::ldexp(1.0f, code - 127);
    const int sign = is_4_bit(element) ? 8 : 0x80, rest = code & (sign - 1);
    float size = plain_size(element, rest);
    if (rest == overflow_code(element)) size = element == E::kFp8E4m3 ? NAN : INFINITY;
    if ((element == E::kFp8E5m2 && rest > 0x7c) || (element == E::kHifloat8 && code == 0x80))
        size = NAN;
    return code & sign ? -size : size;
}

uint8_t small_code(Element element, long double value, RoundMode mode, bool saturates) {
    const long double size = std::abs(value);
    if (element == E::kFp8E8m0) {
        if (std::isnan(value)) return 0xff;
        return size == 0 ? 0 : std::clamp(std::ilogb(size), -127, 127) + 127;
    }
    if (std::isnan(value))
        return saturates || is_4_bit(element) ? 0 : element == E::kHifloat8 ? 0x80 : 0x7f;
    if (element == E::kInt4) {
        value = round_to_integer(value, mode);
        const bool clamps = saturates || std::isinf(value);
        return static_cast<int>(clamps ? std::clamp(value, -8.0L, 7.0L) : std::fmod(value, 16)) &
               15;
    }
    const Steps& steps = steps_of(element);
    const auto last = steps.end() - 1 - (saturates && !is_4_bit(element));
    auto step = std::partition_point(steps.begin() + 1, last + 1,
                                     [&](const auto& next) { return next.first <= size; }) -
                1;
    if (step != last && step->first != size) {
        const long double past_middle = 2 * size - step[0].first - step[1].first;
        step += rounds_away(mode, value < 0, past_middle, step->second % 2);
    }
    const bool has_sign = std::signbit(value) && (element != E::kHifloat8 || step->second != 0);
    return step->second | has_sign << (is_4_bit(element) ? 3 : 7);
}

}  // namespace shmemtest::model
