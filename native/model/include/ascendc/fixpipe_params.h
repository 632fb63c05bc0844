// The parameter structures of the calls that take a result out of L0C.
#pragma once

#include "model/types.h"

// A mode that starts with V has a factor for each column.
enum QuantMode_t {
    NoQuant,
    F322F16,
    VQF322HIF8_PRE,
    QF322HIF8_PRE,
    VQF322HIF8_PRE_HYBRID,
    QF322HIF8_PRE_HYBRID,
    VREQ8 = 8,
    REQ8,
    VDEQF16,
    DEQF16,
    VQF322FP8_PRE,
    QF322FP8_PRE,
    VQF322F32_PRE,
    QF322F32_PRE,
    F322BF16,
    VQF322B8_PRE = 23,
    QF322B8_PRE,
    VQF322F16_PRE = 31,
    QF322F16_PRE,
    VQF322BF16_PRE,
    QF322BF16_PRE,
    VQS322BF16_PRE,
    QS322BF16_PRE,
};

enum QuantMode_post { NoConv };

namespace shmemtest::model {

struct FixpipeFields {
    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    bool reluEn = false;
    QuantMode_t quantPre = NoQuant;
    uint8_t unitFlag = 0;
    uint64_t deqScalar = 0;
    bool isChannelSplit = false;
};

}  // namespace shmemtest::model

namespace AscendC {

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 : shmemtest::model::FixpipeFields {
    FixpipeParamsV220() = default;
    FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t source, uint32_t target, bool relu)
        : FixpipeFields{n, m, source, target, relu} {}
    FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t source, uint32_t target, bool relu,
                      QuantMode_t mode, int64_t factor, uint16_t matrices, uint16_t sourceMatrix,
                      uint16_t targetMatrix, uint8_t flag, bool split = false)
        : FixpipeFields{n, m, source, target, relu, mode, flag, uint64_t(factor), split},
          ndNum(matrices),
          srcNdStride(sourceMatrix),
          dstNdStride(targetMatrix) {}

    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
};

struct Nz2NdParams {
    Nz2NdParams() = default;
    Nz2NdParams(uint16_t matrices, uint16_t source, uint32_t target)
        : ndNum(matrices), srcNdStride(source), dstNdStride(target) {}

    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint32_t dstNdStride = 0;
};

struct Nz2DnParams {
    Nz2DnParams() = default;
    Nz2DnParams(uint16_t matrices, uint16_t source, uint32_t target, uint16_t rowStride)
        : dnNum(matrices),
          srcNzMatrixStride(source),
          dstDnMatrixStride(target),
          srcNzC0Stride(rowStride) {}

    uint16_t dnNum = 1;
    uint16_t srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};

template <CO2Layout format>
struct TransformParams {
    using PARAMS = std::conditional_t<
        format == CO2Layout::NZ, uint8_t,
        std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : shmemtest::model::FixpipeFields {
    FixpipeParamsArch3510() = default;
    FixpipeParamsArch3510(uint16_t n, uint16_t m, uint16_t source, uint32_t target)
        : FixpipeFields{n, m, source, target} {}

    typename TransformParams<format>::PARAMS params{};
    // These two are for a target in UB.
    uint8_t dualDstCtl = 0;
    bool subBlockId = false;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
    FixpipeParamsC310() = default;
    FixpipeParamsC310(uint16_t n, uint16_t m, uint16_t source, uint32_t target)
        : FixpipeParamsArch3510<format>(n, m, source, target) {}
};

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() = default;
    DataCopyCO12DstParams(uint16_t n, uint16_t m, uint32_t target, uint16_t source,
                          QuantMode_t mode, uint8_t relu, bool split, bool toRows)
        : nSize(n),
          mSize(m),
          dstStride(target),
          srcStride(source),
          quantPre(mode),
          reluPre(relu),
          channelSplit(split),
          nz2ndEn(toRows) {}

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
    uint8_t unitFlag = 0;
    uint8_t sid = 0;
    // Neither chip has these.
    uint8_t clipReluPre = 0;
    uint8_t eltWiseOp = 0;
};

}  // namespace AscendC
