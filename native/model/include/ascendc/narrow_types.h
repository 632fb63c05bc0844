// The other types of 8 bits and fewer. Only conversions and the cube compute with them.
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
struct int4x2_t {
    uint8_t bits;
};
using fp4x2_e2m1_t = float4_e2m1x2_t;
using fp4x2_e1m2_t = float4_e1m2x2_t;

namespace AscendC {

using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t, ::int4x2_t;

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

namespace shmemtest::model {

#define MODEL_ELEMENT(Type, kName)         \
    template <>                            \
    constexpr Element element_of<Type>() { \
        return Element::kName;             \
    }
MODEL_ELEMENT(fp8_e4m3fn_t, kFp8E4m3)
MODEL_ELEMENT(fp8_e5m2_t, kFp8E5m2)
MODEL_ELEMENT(fp8_e8m0_t, kFp8E8m0)
MODEL_ELEMENT(AscendC::mx_fp8_e4m3_t, kFp8E4m3)
MODEL_ELEMENT(AscendC::mx_fp8_e5m2_t, kFp8E5m2)
MODEL_ELEMENT(hifloat8_t, kHifloat8)
MODEL_ELEMENT(fp4x2_e2m1_t, kFp4E2m1)
MODEL_ELEMENT(fp4x2_e1m2_t, kFp4E1m2)
MODEL_ELEMENT(int4x2_t, kInt4)
MODEL_ELEMENT(AscendC::int4b_t, kInt4)
#undef MODEL_ELEMENT

}  // namespace shmemtest::model
