// DataCopy and DataCopyPad.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {

struct DataCopyParams {
    DataCopyParams() = default;
    DataCopyParams(uint16_t count, uint16_t len, uint16_t srcStrideIn, uint16_t dstStrideIn)
        : blockCount(count), blockLen(len), srcStride(srcStrideIn), dstStride(dstStrideIn) {}

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcStride = 0;
        uint16_t srcGap;
    };
    union {
        uint16_t dstStride = 0;
        uint16_t dstGap;
    };
};

struct DataCopyExtParams {
    DataCopyExtParams() = default;
    DataCopyExtParams(uint16_t count, uint32_t len, int64_t srcStrideIn, int64_t dstStrideIn,
                      uint32_t rsvIn)
        : blockCount(count),
          blockLen(len),
          srcStride(srcStrideIn),
          dstStride(dstStrideIn),
          rsv(rsvIn) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    int64_t srcStride = 0;
    int64_t dstStride = 0;
    uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() = default;
    DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue{};
};

enum class PaddingMode : uint8_t { Normal, Compact };

struct DataCopyPadParams {
    DataCopyPadParams() = default;
    DataCopyPadParams(bool pad, uint8_t left, uint8_t right, uint64_t value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    uint64_t paddingValue = 0;
};

struct Nz2NdParamsFull {
    Nz2NdParamsFull() = default;
    Nz2NdParamsFull(uint16_t count, uint16_t rows, uint16_t columns, uint16_t srcMatrixStride,
                    uint16_t panelStride, uint16_t pitch, uint16_t dstMatrixStride)
        : ndNum(count),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(srcMatrixStride),
          srcNStride(panelStride),
          dstDStride(pitch),
          dstNdMatrixStride(dstMatrixStride) {}

    uint16_t ndNum = 1, nValue = 0, dValue = 0;
    uint16_t srcNdMatrixStride = 1, srcNStride = 0;
    uint16_t dstDStride = 0, dstNdMatrixStride = 1;
};

}  // namespace AscendC

namespace shmemtest::model {

// Every form of copy, with lengths and gaps in bytes.
struct CopyShape {
    bool padded;  // DataCopyPad: on chip, each block fills whole 32-byte units.
    uint32_t element_bytes;
    uint32_t blocks;
    uint64_t block_bytes;
    int64_t source_gap;
    int64_t target_gap;
    enum { kByKernel, kByShmem, kThroughDefaultUb } origin = kByKernel;
    bool is_compact = false;  // On chip the blocks lie end to end, and only the last is padded.
};

struct Padding {
    uint32_t left_bytes = 0;
    uint32_t right_bytes = 0;
    const void* value = nullptr;
};

MODEL_API void copy_in(const AscendC::TBuffAddr& to, const void* from, const CopyShape& shape,
                       const Padding& padding = {});
MODEL_API void copy_out(void* to, const AscendC::TBuffAddr& from, const CopyShape& shape);
MODEL_API void copy_fractals_out(void* to, const AscendC::TBuffAddr& from, uint32_t element_bytes,
                                 const AscendC::Nz2NdParamsFull& params);
MODEL_API void copy_across(const AscendC::TBuffAddr& to, const AscendC::TBuffAddr& from,
                           const CopyShape& shape);

// A copy to or from L1. The units of its parameters depend on the route and the chip.
struct Bursts {
    AscendC::DataCopyParams params;
    enum Form : uint8_t { kParams, kCounted, kInstruction } form = kParams;
    uint32_t counted_bytes = 0;
    Element widens = Element::kFloat;  // What becomes float on its way into the bias table.
    bool sub_block = false;
};

MODEL_API void copy_on_chip(const char* name, const AscendC::TBuffAddr& to,
                            const AscendC::TBuffAddr& from, const Bursts& bursts);

template <class T>
constexpr Element widening_of(bool converts_half) {
    if (std::is_same_v<T, bfloat16_t>) return Element::kBfloat16;
    return std::is_same_v<T, half> && converts_half ? Element::kHalf : Element::kFloat;
}

template <class T>
MODEL_INLINE Bursts bursts_of(uint32_t count, bool sub_block = false) {
    return {{},
            Bursts::kCounted,
            count / kPacked<T> * uint32_t{sizeof(T)},
            widening_of<T>(false),
            sub_block};
}

template <class T>
MODEL_INLINE Bursts bursts_of(const AscendC::DataCopyParams& params, bool sub_block = false) {
    return {params, Bursts::kParams, 0, widening_of<T>(false), sub_block};
}

MODEL_INLINE bool is_in_ub(const AscendC::TBuffAddr& tensor) {
    using P = AscendC::TPosition;
    return P(tensor.logicPos) >= P::CO2 && P(tensor.logicPos) <= P::VECCALC;
}

template <class T>
MODEL_INLINE CopyShape shape_of(uint32_t count) {
    return {false, sizeof(T), 1, count / kPacked<T> * sizeof(T), 0, 0};
}

template <class T>
MODEL_INLINE CopyShape shape_of(const AscendC::DataCopyParams& params) {
    return {false,
            sizeof(T),
            params.blockCount,
            params.blockLen * 32u,
            params.srcStride * 32,
            params.dstStride * 32};
}

template <class T, class Params, class PadParams>
MODEL_INLINE void pad_in(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                         const Params& params, const PadParams& pad, bool is_compact = false) {
    constexpr uint32_t kBytes = sizeof(T);
    copy_in(dst.address_, src.address_,
            {true, kBytes, params.blockCount, params.blockLen, params.srcStride,
             params.dstStride * 32, CopyShape::kByKernel, is_compact},
            {pad.leftPadding * kBytes, pad.rightPadding * kBytes,
             pad.isPad ? &pad.paddingValue : nullptr});
}

template <class T, class Params>
MODEL_INLINE void pad_out(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                          const Params& params, bool is_compact = false) {
    copy_out(dst.address_, src.address_,
             {true, sizeof(T), params.blockCount, params.blockLen, params.srcStride * 32,
              params.dstStride, CopyShape::kByKernel, is_compact});
}

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_DATA_COPY(Amount)                                                            \
    template <class T>                                                                     \
    MODEL_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,      \
                               Amount amount) {                                            \
        shmemtest::model::copy_in(dst.address_, src.address_,                              \
                                  shmemtest::model::shape_of<T>(amount));                  \
    }                                                                                      \
    template <class T>                                                                     \
    MODEL_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,      \
                               Amount amount) {                                            \
        shmemtest::model::copy_out(dst.address_, src.address_,                             \
                                   shmemtest::model::shape_of<T>(amount));                 \
    }                                                                                      \
    template <class T>                                                                     \
    MODEL_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src,       \
                               Amount amount) {                                            \
        using namespace shmemtest::model;                                                  \
        if (is_in_ub(dst.address_) && is_in_ub(src.address_))                              \
            return copy_across(dst.address_, src.address_, shape_of<T>(amount));           \
        copy_on_chip("DataCopy", dst.address_, src.address_, bursts_of<T>(amount));        \
    }                                                                                      \
    template <class T, uint8_t subBlockId = 0>                                             \
    MODEL_INLINE void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, \
                                     Amount amount) {                                      \
        using namespace shmemtest::model;                                                  \
        copy_on_chip("DataCopyL1ToUB", dst.address_, src.address_,                         \
                     bursts_of<T>(amount, subBlockId));                                    \
    }
MODEL_DATA_COPY(uint32_t)
MODEL_DATA_COPY(const DataCopyParams&)
#undef MODEL_DATA_COPY

template <class T>
MODEL_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                           const Nz2NdParamsFull& intriParams) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "the model has this copy for 16 and 32 bits");
    shmemtest::model::copy_fractals_out(dst.address_, src.address_, sizeof(T), intriParams);
}

// Widens a bias on its way from L1 to the bias table.
template <class U, class = std::enable_if_t<shmemtest::model::kIsShortFloat<U>>>
MODEL_INLINE void DataCopy(const LocalTensor<float>& dst, const LocalTensor<U>& src,
                           const DataCopyParams& repeatParams) {
    using namespace shmemtest::model;
    copy_on_chip("DataCopy", dst.address_, src.address_,
                 {repeatParams, Bursts::kParams, 0, widening_of<U>(true)});
}

template <class T, PaddingMode mode = PaddingMode::Normal>
MODEL_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                              const DataCopyExtParams& dataCopyParams,
                              const DataCopyPadExtParams<T>& padParams) {
    shmemtest::model::pad_in(dst, src, dataCopyParams, padParams, mode == PaddingMode::Compact);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
MODEL_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                              const DataCopyParams& dataCopyParams,
                              const DataCopyPadParams& padParams) {
    shmemtest::model::pad_in(dst, src, dataCopyParams, padParams, mode == PaddingMode::Compact);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
MODEL_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                              const DataCopyExtParams& dataCopyParams) {
    shmemtest::model::pad_out(dst, src, dataCopyParams, mode == PaddingMode::Compact);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
MODEL_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                              const DataCopyParams& dataCopyParams) {
    shmemtest::model::pad_out(dst, src, dataCopyParams, mode == PaddingMode::Compact);
}

}  // namespace AscendC
