// The parameter structures of the cube core's loads and products.
#pragma once

#include "model/types.h"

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
    InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue{};
};

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() = default;
    LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                              uint16_t fractalGap, uint8_t mode = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(fractalGap),
          addrMode(mode) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;
};

struct LoadData2dTransposeParamsV2 {
    LoadData2dTransposeParamsV2() = default;
    LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                uint16_t targetFractalGap, uint16_t sourceFractalGap,
                                uint8_t mode = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(targetFractalGap),
          srcFracGap(sourceFractalGap),
          addrMode(mode) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint16_t srcFracGap = 0;
    uint8_t addrMode = 0;
};

struct MmadParams {
    MmadParams() = default;
    MmadParams(uint16_t mIn, uint16_t nIn, uint16_t kIn, uint8_t flag, bool fromBias, bool clear)
        : m(mIn), n(nIn), k(kIn), unitFlag(flag), cmatrixSource(fromBias), cmatrixInitVal(clear) {}
    MmadParams(uint16_t mIn, uint16_t nIn, uint16_t kIn, bool adds, int32_t, bool, bool, bool)
        : m(mIn), n(nIn), k(kIn), isBias(adds) {}

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    bool isBias = false;  // The older way to say that cmatrixInitVal is false.
    uint8_t unitFlag = 0;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool disableGemv = false;
    bool kDirectionAlign = false;  // Only for operands of float.
    // Both chips ignore these.
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
};

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

}  // namespace AscendC
