// The 3D loads, which unfold a feature map in L1 into a matrix in L0A or L0B.
#pragma once

#include "ascendc/cube_instructions.h"

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

template <class Element>
struct LoadData3DParamsV2 {
    // A narrow float's padding is given by its bits.
    using T =
        std::conditional_t<std::is_class_v<Element> && sizeof(Element) == 1, uint8_t, Element>;

    LoadData3DParamsV2() = default;
    LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width,
                       uint16_t channels, uint16_t kExtent, uint16_t mExtent, uint16_t kStart,
                       uint16_t mStart, uint8_t strideWIn, uint8_t strideHIn, uint8_t filterWIn,
                       uint8_t filterHIn, uint8_t dilationW, uint8_t dilationH, bool transpose,
                       bool smallK, T pad, bool wide = false, bool tall = false, bool right = false)
        : padList{pads[0], pads[1], pads[2], pads[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(kExtent),
          mExtension(mExtent),
          kStartPt(kStart),
          mStartPt(mStart),
          strideW(strideWIn),
          strideH(strideHIn),
          filterW(filterWIn),
          filterH(filterHIn),
          dilationFilterW(dilationW),
          dilationFilterH(dilationH),
          enTranspose(transpose),
          enSmallK(smallK),
          padValue(pad),
          filterSizeW(wide),
          filterSizeH(tall),
          fMatrixCtrl(right) {}

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0;
    uint16_t kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1;
    uint8_t dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue{};
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false;
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

struct LoadDataRepeatParam {
    LoadDataRepeatParam() = default;
    LoadDataRepeatParam(uint16_t stride, uint8_t times, uint8_t mode)
        : repeatStride(stride), repeatTime(times), repeatMode(mode) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
};

struct LoadDataRepeatParamWithStride : LoadDataRepeatParam {
    LoadDataRepeatParamWithStride() = default;
    LoadDataRepeatParamWithStride(uint16_t stride, uint8_t times, uint8_t mode, uint16_t target)
        : LoadDataRepeatParam(stride, times, mode), dstStride(target) {}

    uint16_t dstStride = 0;
};

MODEL_INLINE void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE],
                             const FmatrixMode& fmatrixMode) {
    using shmemtest::model::CubeRegister;
    uint64_t map = uint64_t{l1H} << 16 | l1W;
    for (int side = 0; side < PAD_SIZE; ++side) map |= uint64_t{padList[side]} << (32 + 8 * side);
    const bool is_left = fmatrixMode == FmatrixMode::FMATRIX_LEFT;
    set_cube_register(is_left ? CubeRegister::kFeatureMap : CubeRegister::kFeatureMapB, map);
}

MODEL_INLINE void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE]) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

template <class T>
MODEL_INLINE void SetLoadDataPaddingValue(T padValue) {
    using namespace shmemtest::model;
    set_cube_register(CubeRegister::kFeaturePad, raw_bits(padValue));
}

MODEL_INLINE void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& p) {
    set_cube_register(shmemtest::model::CubeRegister::kUnfoldRepeat,
                      uint64_t{p.dstStride} << 32 | uint64_t{p.repeatMode} << 24 |
                          uint64_t{p.repeatTime} << 16 | p.repeatStride);
}

MODEL_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam& p) {
    SetLoadDataRepeatWithStride({p.repeatStride, p.repeatTime, p.repeatMode, 0});
}

#define MODEL_LOAD_3D(Name, stride)                                                         \
    template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG,  \
              class U = T>                                                                  \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,            \
                           const LoadData3DParamsV2<U>& p) {                                \
        if (config.isSetFMatrix) Load3DSetFMatrixCal(p.l1H, p.l1W, p.padList);              \
        if (config.isSetPadding) SetLoadDataPaddingValue(p.padValue);                       \
        shmemtest::model::unfold_to_fractals(                                               \
            #Name, dst.address_, src.address_,                                              \
            {p.channelSize, p.kExtension, p.mExtension, p.kStartPt, p.mStartPt, p.strideW,  \
             p.strideH, p.filterW + 256u * p.filterSizeW, p.filterH + 256u * p.filterSizeH, \
             p.dilationFilterW, p.dilationFilterH, p.enTranspose, p.fMatrixCtrl,            \
             shmemtest::model::Unfolding::stride},                                          \
            SizeOfBits<T>::value);                                                          \
    }
MODEL_LOAD_3D(LoadData, kOfExtent)
MODEL_LOAD_3D(LoadDataWithStride, kOfRegisterOn950Only)
#undef MODEL_LOAD_3D

template <class T>
MODEL_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData3DParamsV2Pro& p) {
    const uint64_t part = p.extConfig, filter = p.filterConfig;
    shmemtest::model::unfold_to_fractals(
        "LoadData", dst.address_, src.address_,
        {p.channelSize, uint16_t(part), uint16_t(part >> 16), uint16_t(part >> 32),
         uint16_t(part >> 48), uint8_t(filter), uint8_t(filter >> 8),
         uint8_t(filter >> 16) + 256u * p.filterSizeW, uint8_t(filter >> 24) + 256u * p.filterSizeH,
         uint8_t(filter >> 32), uint8_t(filter >> 40), p.enTranspose, p.fMatrixCtrl,
         shmemtest::model::Unfolding::kOfRegister},
        SizeOfBits<T>::value);
}

}  // namespace AscendC
