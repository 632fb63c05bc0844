// The parameter structures of the cube core's calls.
#pragma once

#include "model/types.h"

// The model's Fixpipe performs the first three.
enum QuantMode_t {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16,
    VDEQF16,
    REQ8,
    VREQ8,
    QF322B8_PRE,
    VQF322B8_PRE,
    QF322F16_PRE,
    VQF322F16_PRE,
    QF322BF16_PRE,
    VQF322BF16_PRE,
    QF322F32_PRE,
    VQF322F32_PRE,
    QS322BF16_PRE,
    VQS322BF16_PRE,
};

namespace AscendC {

constexpr int32_t BLOCK_CUBE = 16;

struct Nd2NzParams {
    Nd2NzParams() = default;
    Nd2NzParams(uint16_t count, uint16_t rows, uint32_t columns, uint64_t srcMatrixStride,
                uint64_t pitch, uint16_t c0Stride, uint16_t rowStride, uint32_t dstMatrixStride)
        : ndNum(count),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(srcMatrixStride),
          srcDValue(pitch),
          dstNzC0Stride(c0Stride),
          dstNzNStride(rowStride),
          dstNzMatrixStride(dstMatrixStride) {}

    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcNdMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

struct Dn2NzParams {
    Dn2NzParams() = default;
    Dn2NzParams(uint16_t count, uint16_t columns, uint32_t rows, uint64_t srcMatrixStride,
                uint64_t pitch, uint16_t c0Stride, uint16_t columnStride, uint32_t dstMatrixStride)
        : dnNum(count),
          nValue(columns),
          dValue(rows),
          srcDnMatrixStride(srcMatrixStride),
          srcDValue(pitch),
          dstNzC0Stride(c0Stride),
          dstNzNStride(columnStride),
          dstNzMatrixStride(dstMatrixStride) {}

    uint16_t dnNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

struct LoadData2DParams {
    LoadData2DParams() = default;
    LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t sidIn, uint16_t gap,
                     bool transpose, uint8_t mode)
        : startIndex(start),
          dstGap(gap),
          srcStride(stride),
          ifTranspose(transpose),
          repeatTimes(repeats),
          sid(sidIn),
          addrMode(mode) {}

    uint16_t startIndex = 0;
    uint16_t dstGap = 0;
    uint16_t srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0;
    uint8_t sid = 0;
    uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    LoadData2DParamsV2() = default;
    LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t mSteps, uint16_t kSteps,
                       int32_t source, uint16_t target, bool transpose, uint8_t sidIn)
        : mStartPosition(mStart),
          kStartPosition(kStart),
          mStep(mSteps),
          kStep(kSteps),
          srcStride(source),
          dstStride(target),
          ifTranspose(transpose),
          sid(sidIn) {}

    uint32_t mStartPosition = 0;
    uint32_t kStartPosition = 0;
    uint16_t mStep = 0;
    uint16_t kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2DMxParams {
    LoadData2DMxParams() = default;
    LoadData2DMxParams(uint16_t xStart, uint16_t yStart, uint8_t xSteps, uint8_t ySteps,
                       uint16_t source, uint16_t target)
        : xStartPosition(xStart),
          yStartPosition(yStart),
          xStep(xSteps),
          yStep(ySteps),
          srcStride(source),
          dstStride(target) {}

    uint16_t xStartPosition = 0;
    uint16_t yStartPosition = 0;
    uint8_t xStep = 0;
    uint8_t yStep = 0;
    uint16_t srcStride = 0;
    uint16_t dstStride = 0;
};

template <class T>
struct InitConstValueParams {
    InitConstValueParams() = default;
    InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue{};
};

struct MmadParams {
    MmadParams() = default;
    MmadParams(uint16_t mIn, uint16_t nIn, uint16_t kIn, uint8_t flag, bool fromBias, bool clear)
        : m(mIn), n(nIn), k(kIn), unitFlag(flag), cmatrixSource(fromBias), cmatrixInitVal(clear) {}

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool disableGemv = false;
    bool kDirectionAlign = false;  // Only for operands of float.
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct Nz2NdParams {
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint32_t dstNdStride = 0;
};

struct DataCopyCO12DstParams {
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
};

}  // namespace AscendC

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

struct FixpipeParamsV220 : shmemtest::model::FixpipeFields {
    FixpipeParamsV220() = default;
    FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t source, uint32_t target, bool relu)
        : FixpipeFields{n, m, source, target, relu} {}

    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : shmemtest::model::FixpipeFields {
    FixpipeParamsArch3510() = default;
    FixpipeParamsArch3510(uint16_t n, uint16_t m, uint16_t source, uint32_t target)
        : FixpipeFields{n, m, source, target} {}

    Nz2NdParams params;
    // These two are for a target in UB.
    uint8_t dualDstCtl = 0;
    bool subBlockId = false;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

}  // namespace AscendC
