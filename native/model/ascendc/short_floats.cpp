// The conversions that clang calls for half and bfloat16_t, which older libgccs lack. A 16-bit
// float travels in the low bits of the register that a float would.
#include <cmath>
#include <cstring>

#include "model/types.h"

namespace shmemtest::model {
namespace {

uint32_t bits_of(float value) {
    uint32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

float with_bits(uint32_t bits) {
    float value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

// Rounding to odd first keeps two roundings from differing from one.
float rounded_to_odd(double value) {
    const float nearest = static_cast<float>(value);
    if (nearest == value || value != value) return nearest;
    return with_bits((bits_of(nearest) - (std::fabs(nearest) > std::fabs(value))) | 1);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
float __extendhfsf2(float held) { return widen_float(Element::kHalf, bits_of(held)); }
float __truncsfhf2(float value) { return with_bits(narrow_float(Element::kHalf, value)); }
float __truncsfbf2(float value) { return with_bits(narrow_float(Element::kBfloat16, value)); }
float __truncdfhf2(double value) { return __truncsfhf2(rounded_to_odd(value)); }
float __truncdfbf2(double value) { return __truncsfbf2(rounded_to_odd(value)); }
}
#pragma GCC visibility pop

}  // namespace shmemtest::model
