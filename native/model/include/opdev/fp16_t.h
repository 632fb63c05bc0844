// The operator library's half, for hosts.
#pragma once

#include "acl/acl.h"
#include "opdev/short_float.h"

namespace op {

struct fp16_t : detail::ShortFloat<fp16_t> {
    constexpr fp16_t() = default;
    // Unlike every other type, a uint16_t is taken as the bits.
    constexpr fp16_t(uint16_t bits) : val(bits) {}
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    fp16_t(T number) : val(aclFloatToFloat16(static_cast<float>(number))) {}

    operator float() const { return toFloat(); }
    float toFloat() const { return aclFloat16ToFloat(val); }
    double toDouble() const { return toFloat(); }

    uint16_t val = 0;
};

}  // namespace op
