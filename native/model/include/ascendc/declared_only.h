// What libraries of templates name in paths that most programs never take. A call ends the run.
#pragma once

#include "ascendc/tensor.h"

// Takes any arguments, after template arguments that are a type and values.
#define MODEL_ABSENT(Result, name)                             \
    template <class T = void, auto... kOptions, class... Rest> \
    MODEL_INLINE Result name(Rest&&...) {                      \
        shmemtest::model::lacks(#name);                        \
    }

namespace AscendC {

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig kDefaultLoad3dConfig;

struct LoadData2dTransposeParams {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;
};

template <class T>
struct LoadData3DParamsV2 {
    uint8_t padList[4] = {};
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
    uint64_t extConfig = 0, filterConfig = 0;
};

struct TransDataTo5HDParams {
    TransDataTo5HDParams() = default;
    TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRep,
                         uint16_t srcRep)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstRep),
          srcRepStride(srcRep) {}

    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

template <class T, const IsResetLoad3dConfig& config = kDefaultLoad3dConfig, class U>
MODEL_INLINE void LoadData(const LocalTensor<T>&, const LocalTensor<T>&,
                           const LoadData3DParamsV2<U>&) {
    shmemtest::model::lacks("LoadData with LoadData3DParamsV2");
}

template <class T>
MODEL_INLINE void LoadData(const LocalTensor<T>&, const LocalTensor<T>&,
                           const LoadData3DParamsV2Pro&) {
    shmemtest::model::lacks("LoadData with LoadData3DParamsV2Pro");
}

MODEL_ABSENT(void, LoadDataWithTranspose)
MODEL_ABSENT(void, LoadDataWithSparse)
MODEL_ABSENT(void, SetFmatrix)
MODEL_ABSENT(void, Load3DSetFMatrixCal)
MODEL_ABSENT(void, SetFixPipeConfig)
MODEL_ABSENT(void, SetFixpipePreQuantFlag)
MODEL_ABSENT(void, TransDataTo5HD)

}  // namespace AscendC

MODEL_ABSENT(void, load_cbuf_to_ca_mx)
MODEL_ABSENT(void, load_cbuf_to_cb_mx)
