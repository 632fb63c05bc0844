// The operator library's bfloat16, for hosts.
#pragma once

#include "opdev/short_float.h"

namespace op {

struct bfloat16 : detail::ShortFloat<bfloat16> {
    constexpr bfloat16() = default;
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    bfloat16(T number) {
        const float wide = static_cast<float>(number);
        uint32_t bits;
        __builtin_memcpy(&bits, &wide, sizeof bits);
        // To the nearest, and a tie to even.
        value = wide != wide ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }

    operator float() const {
        const uint32_t bits = uint32_t{value} << 16;
        float wide;
        __builtin_memcpy(&wide, &bits, sizeof wide);
        return wide;
    }

    uint16_t value = 0;
};

}  // namespace op
