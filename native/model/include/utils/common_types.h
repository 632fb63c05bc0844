// The types that the tensor API takes from the compiler and from the rest of CANN.
#pragma once

#include "kernel_operator.h"

using vector_bool = AscendC::Reg::MaskReg;
inline constexpr AscendC::Reg::MaskPattern PAT_ALL = AscendC::Reg::MaskPattern::ALL;

#define MODEL_VECTOR_TYPE(T) using vector_##T = AscendC::Reg::RegTensor<T>;
MODEL_VECTOR_TYPE(uint8_t)
MODEL_VECTOR_TYPE(uint16_t)
MODEL_VECTOR_TYPE(uint32_t)
MODEL_VECTOR_TYPE(uint64_t)
MODEL_VECTOR_TYPE(int8_t)
MODEL_VECTOR_TYPE(int16_t)
MODEL_VECTOR_TYPE(int32_t)
MODEL_VECTOR_TYPE(int64_t)
MODEL_VECTOR_TYPE(half)
MODEL_VECTOR_TYPE(bfloat16_t)
MODEL_VECTOR_TYPE(float)
MODEL_VECTOR_TYPE(hifloat8_t)
MODEL_VECTOR_TYPE(fp8_e4m3fn_t)
MODEL_VECTOR_TYPE(fp8_e5m2_t)
MODEL_VECTOR_TYPE(fp8_e8m0_t)
MODEL_VECTOR_TYPE(int4x2_t)
MODEL_VECTOR_TYPE(fp4x2_e2m1_t)
MODEL_VECTOR_TYPE(fp4x2_e1m2_t)
#undef MODEL_VECTOR_TYPE
