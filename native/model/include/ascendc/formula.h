// What an element-wise call computes, whether on tensors or on registers.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    UNKNOWN,  // For a register's Cast that needs no rounding.
};

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class ReduceType : uint8_t { SUM, MAX, MIN };

// The model rounds every result correctly, so an algorithm only says whether subnormal numbers
// count. Those that keep them come last.
enum class DivAlgo {
    INTRINSIC,
    DIFF_COMPENSATION,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};
struct DivConfig {
    DivAlgo algo = DivAlgo::INTRINSIC;
};
inline constexpr DivConfig DEFAULT_DIV_CONFIG;

#define MODEL_ALGORITHMS(Name, NAME) \
    using Name##Algo = DivAlgo;      \
    using Name##Config = DivConfig;  \
    inline constexpr DivConfig DEFAULT_##NAME##_CONFIG;
MODEL_ALGORITHMS(Exp, EXP)
MODEL_ALGORITHMS(Ln, LN)
MODEL_ALGORITHMS(Log, Log)
MODEL_ALGORITHMS(Log2, Log2)
MODEL_ALGORITHMS(Log10, Log10)
MODEL_ALGORITHMS(Sqrt, SQRT)
MODEL_ALGORITHMS(Rsqrt, RSQRT)
MODEL_ALGORITHMS(Reciprocal, RECIPROCAL)
#undef MODEL_ALGORITHMS

}  // namespace AscendC

namespace shmemtest::model {

enum class Arithmetic : uint8_t { kAdd, kSub, kMul, kMax, kMin };

// Each is a row in formulas.cpp. The first five are those of Arithmetic, which have tuned loops.
enum class Formula : uint8_t {
    kAdd,
    kSub,
    kMul,
    kMax,
    kMin,
    kDiv,
    kMulHigh,
    kAnd,
    kOr,
    kXor,
    kNot,
    kShiftLeft,
    kShiftRight,
    kShiftRightRounding,
    kAbs,
    kNeg,
    kRelu,
    kLeakyRelu,
    kExp,
    kLn,
    kLog2,
    kLog10,
    kSqrt,
    kRsqrt,
    kReciprocal,
    kAddRelu,
    kSubRelu,
    kAbsSub,
    kExpSub,
    kMulAddDst,
    kMulDstAdd,
    kMulAddRelu,
    kMulCast,
    kAddReluCast,
    kSubReluCast,
    kAddDeqRelu,
    kTruncate,
    kCopy,
    kDuplicate,
    kCast,
};

struct Step {
    enum Trait : uint8_t {
        kOnly950 = 1 << 0,
        kScalarFirst = 1 << 1,
        kKeepsSubnormals = 1 << 2,
        kMerges = 1 << 3,  // The elements of a register that the mask leaves out keep their values.
        kSaturates = 1 << 4,  // These two are what a CastTrait asks for.
        kWraps = 1 << 5,
    };

    const char* name;
    Formula formula;
    Element element;
    const void* scalar = nullptr;  // Stands in for a source.
    Element source_element = element;
    AscendC::RoundMode mode = AscendC::RoundMode::CAST_NONE;
    uint8_t traits = 0;
    const AscendC::TBuffAddr* scalar_tensor = nullptr;  // Holds the scalar, in place of `scalar`.
};

constexpr uint8_t traits_of(AscendC::DivAlgo algorithm) {
    return algorithm >= AscendC::DivAlgo::PRECISION_0ULP_FTZ_FALSE ? Step::kKeepsSubnormals : 0;
}

}  // namespace shmemtest::model
