// The other types of 8 bits and fewer. The model moves those of 8 bits, and computes with none.
#pragma once

#include "ascendc/traits.h"

using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;

struct hifloat8_t {
    uint8_t bits;
};
// Each holds two numbers.
struct float4_e2m1x2_t {
    uint8_t bits;
};
struct float4_e1m2x2_t {
    uint8_t bits;
};
using fp4x2_e2m1_t = float4_e2m1x2_t;
using fp4x2_e1m2_t = float4_e1m2x2_t;

namespace AscendC {

using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t;

struct int4b_t {
    int4b_t() = default;
    MODEL_INLINE int4b_t(int value) : bits(value & 15) {}

    uint8_t bits;
};
// They mark operands in L0 that have scales.
struct mx_fp8_e4m3_t {
    uint8_t bits;
};
struct mx_fp8_e5m2_t {
    uint8_t bits;
};

template <>
struct SizeOfBits<int4b_t> : std::integral_constant<uint32_t, 4> {};
template <>
struct SizeOfBits<fp4x2_e2m1_t> : SizeOfBits<int4b_t> {};
template <>
struct SizeOfBits<fp4x2_e1m2_t> : SizeOfBits<int4b_t> {};

}  // namespace AscendC
