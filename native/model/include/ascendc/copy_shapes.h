// Copies between global memory and UB that have more than two dimensions.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {

constexpr int32_t K_MAX_DIM = 8;

// One dimension. `stride` is the gap between two slices, and `burstLen` counts 32-byte blocks.
struct SliceInfo {
    SliceInfo() = default;
    SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t length = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(length) {}

    uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
};

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;

template <uint8_t dim>
struct NdDmaLoopInfo {
    static_assert(dim >= 1 && dim <= 5, "a copy has 1 to 5 dimensions");
    uint64_t loopSrcStride[dim] = {};
    uint32_t loopDstStride[dim] = {};
    uint32_t loopSize[dim] = {};
    uint8_t loopLpSize[dim] = {};
    uint8_t loopRpSize[dim] = {};
};

template <class T, uint8_t dim>
struct NdDmaParams {
    NdDmaLoopInfo<dim> loopInfo;
    T constantValue;
};

// Their older names.
using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <class T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;

// Strides count bytes.
struct LoopModeParams {
    constexpr LoopModeParams(uint32_t inner = 0, uint32_t outer = 0, uint64_t innerSrc = 0,
                             uint64_t innerDst = 0, uint64_t outerSrc = 0, uint64_t outerDst = 0)
        : loop1Size(inner),
          loop2Size(outer),
          loop1SrcStride(innerSrc),
          loop1DstStride(innerDst),
          loop2SrcStride(outerSrc),
          loop2DstStride(outerDst) {}

    uint32_t loop1Size, loop2Size;
    uint64_t loop1SrcStride, loop1DstStride, loop2SrcStride, loop2DstStride;
};
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

}  // namespace AscendC

namespace shmemtest::model {

struct Dimension {
    uint64_t source_stride;
    uint32_t target_stride;
    uint32_t size;
    uint32_t left_padding;
    uint32_t right_padding;
};

MODEL_API void copy_slices(bool inwards, uint32_t width, const AscendC::TBuffAddr& local,
                           void* global, const AscendC::SliceInfo* to,
                           const AscendC::SliceInfo* from, uint32_t dimensions);
// With no `padding`, the nearest element stands in for it.
MODEL_API void copy_dimensions(uint32_t width, const AscendC::TBuffAddr& to, const void* from,
                               const Dimension* dimensions, uint32_t count, const void* padding);
MODEL_API void flush_dimensions_cache();
// Null ends the mode.
MODEL_API void set_loop_mode(AscendC::DataCopyMVType way, const AscendC::LoopModeParams* params);
MODEL_API void set_pad_value(const void* value, uint32_t width);

}  // namespace shmemtest::model

namespace AscendC {

template <class T>
MODEL_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                           uint32_t dimValue = 1) {
    shmemtest::model::copy_slices(true, sizeof(T), dst.address_, src.address_, dstSliceInfo,
                                  srcSliceInfo, dimValue);
}

template <class T>
MODEL_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                           const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                           uint32_t dimValue = 1) {
    shmemtest::model::copy_slices(false, sizeof(T), src.address_, dst.address_, dstSliceInfo,
                                  srcSliceInfo, dimValue);
}

template <class T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
MODEL_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const NdDmaParams<T, dim>& params) {
    constexpr uint32_t kLeft = config.loopLpSize, kRight = config.loopRpSize;
    constexpr bool kPadsWithNearest = config.isNearestValueMode;
    const NdDmaLoopInfo<dim>& loops = params.loopInfo;
    shmemtest::model::Dimension dimensions[dim];
    for (int axis = 0; axis < dim; ++axis) {
        dimensions[axis] = {loops.loopSrcStride[axis], loops.loopDstStride[axis],
                            loops.loopSize[axis],
                            kLeft == NdDmaConfig::unsetPad ? loops.loopLpSize[axis] : kLeft,
                            kRight == NdDmaConfig::unsetPad ? loops.loopRpSize[axis] : kRight};
    }
    shmemtest::model::copy_dimensions(sizeof(T), dst.address_, src.address_, dimensions, dim,
                                      kPadsWithNearest ? nullptr : &params.constantValue);
}

MODEL_INLINE void NdDmaDci() { shmemtest::model::flush_dimensions_cache(); }

MODEL_INLINE void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type) {
    shmemtest::model::set_loop_mode(type, &loopParams);
}
MODEL_INLINE void ResetLoopModePara(DataCopyMVType type) {
    shmemtest::model::set_loop_mode(type, nullptr);
}

template <class T, TPosition pos = TPosition::VECCALC>
MODEL_INLINE void SetPadValue(T paddingValue) {
    shmemtest::model::set_pad_value(&paddingValue, sizeof(T));
}

}  // namespace AscendC
