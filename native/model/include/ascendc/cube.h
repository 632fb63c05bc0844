// The cube core's data path: global memory, L1, L0A and L0B, L0C, and global memory again.
#pragma once

#include "ascendc/core.h"
#include "ascendc/cube_params.h"
#include "ascendc/tensor.h"

namespace shmemtest::model {

enum class Factor : uint8_t { kHalf, kBfloat16, kE4M3, kE5M2 };

template <class T>
constexpr Factor factor_of() {
    if constexpr (std::is_same_v<T, half>) {
        return Factor::kHalf;
    } else if constexpr (std::is_same_v<T, bfloat16_t>) {
        return Factor::kBfloat16;
    } else if constexpr (std::is_same_v<T, fp8_e4m3fn_t>) {
        return Factor::kE4M3;
    } else {
        static_assert(std::is_same_v<T, fp8_e5m2_t>,
                      "the model's Mmad takes half, bfloat16_t, fp8_e4m3fn_t and fp8_e5m2_t");
        return Factor::kE5M2;
    }
}

struct CubeOperand {
    const AscendC::TBuffAddr& tensor;
    Factor type;
};

// `by_columns` is Dn2NzParams: nValue then counts the source's columns, and dValue its rows.
MODEL_API void copy_to_fractals(const AscendC::TBuffAddr& to, const void* from,
                                const AscendC::Nd2NzParams& params, uint32_t element_bytes,
                                bool by_columns);
MODEL_API void fill_blocks(const AscendC::TBuffAddr& to,
                           const AscendC::InitConstValueParams<uint32_t>& params);
MODEL_API void load_fractals(const AscendC::TBuffAddr& to, const AscendC::TBuffAddr& from,
                             const AscendC::LoadData2DParams& params, uint32_t element_bytes);
MODEL_API void load_fractals(const AscendC::TBuffAddr& to, const AscendC::TBuffAddr& from,
                             const AscendC::LoadData2DParamsV2& params, uint32_t element_bytes,
                             const AscendC::TBuffAddr* scales = nullptr,
                             const AscendC::LoadData2DMxParams& scale_params = {});
MODEL_API void mmad(const AscendC::TBuffAddr& to, CubeOperand left, CubeOperand right,
                    const AscendC::MmadParams& params, bool scaled);
MODEL_API void fixpipe(void* to, Element element, const AscendC::TBuffAddr& from,
                       const FixpipeFields& params, uint16_t matrices, bool arch_3510);

template <class T, class U>
constexpr Element fixpipe_element() {
    static_assert(std::is_same_v<U, float> && !std::is_integral_v<T>,
                  "the model's Fixpipe turns float into float, half or bfloat16_t");
    return element_of<T>();
}

}  // namespace shmemtest::model

namespace AscendC {

template <class T>
MODEL_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const Nd2NzParams& intriParams) {
    shmemtest::model::copy_to_fractals(dst.address_, src.address_, intriParams, sizeof(T), false);
}

template <class T>
MODEL_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const Dn2NzParams& p) {
    shmemtest::model::copy_to_fractals(
        dst.address_, src.address_,
        {p.dnNum, p.nValue, p.dValue, p.srcDnMatrixStride, p.srcDValue, p.dstNzC0Stride,
         p.dstNzNStride, p.dstNzMatrixStride},
        sizeof(T), true);
}

template <class T>
MODEL_INLINE void Fill(const LocalTensor<T>& dst,
                       const InitConstValueParams<shmemtest::model::Exactly<T>>& params) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "Fill takes 16-bit and 32-bit types");
    uint32_t word = 0;
    shmemtest::model::copy_unobserved(&word, &params.initValue, sizeof(T));
    shmemtest::model::fill_blocks(dst.address_, {params.repeatTimes, params.blockNum, params.dstGap,
                                                 sizeof(T) == 2 ? word << 16 | word : word});
}

template <class T>
MODEL_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2DParams& loadDataParams) {
    shmemtest::model::load_fractals(dst.address_, src.address_, loadDataParams, sizeof(T));
}

template <class T>
MODEL_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2DParamsV2& loadDataParams) {
    shmemtest::model::load_fractals(dst.address_, src.address_, loadDataParams, sizeof(T));
}

template <class T>
MODEL_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LocalTensor<fp8_e8m0_t>& srcMx,
                           const LoadData2DParamsV2& loadDataParams,
                           const LoadData2DMxParams& loadMxDataParams) {
    static_assert(std::is_same_v<T, fp8_e4m3fn_t> || std::is_same_v<T, fp8_e5m2_t>,
                  "the model's LoadData with scales takes fp8_e4m3fn_t and fp8_e5m2_t");
    shmemtest::model::load_fractals(dst.address_, src.address_, loadDataParams, sizeof(T),
                                    &srcMx.address_, loadMxDataParams);
}

template <class T, class U, class S>
MODEL_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                       const LocalTensor<S>& filter, const MmadParams& mmadParams) {
    using namespace shmemtest::model;
    static_assert(std::is_same_v<T, float>, "the model's Mmad accumulates in float");
    static_assert(std::is_same_v<U, S> || sizeof(U) + sizeof(S) == 2,
                  "Mmad's operands must be of one type, or both fp8");
    mmad(dst.address_, {fm.address_, factor_of<U>()}, {filter.address_, factor_of<S>()}, mmadParams,
         false);
}

template <class T, class U, class S>
MODEL_INLINE void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                         const LocalTensor<S>& filter, const MmadParams& mmadParams) {
    using namespace shmemtest::model;
    static_assert(std::is_same_v<T, float> && sizeof(U) + sizeof(S) == 2,
                  "MmadMx multiplies fp8 operands into float");
    mmad(dst.address_, {fm.address_, factor_of<U>()}, {filter.address_, factor_of<S>()}, mmadParams,
         true);
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
MODEL_INLINE void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<U>& src,
                          const FixpipeParamsV220& intriParams) {
    using namespace shmemtest::model;
    if (config.format != CO2Layout::ROW_MAJOR) lacks("Fixpipe into fractals or columns");
    fixpipe(dst.address_, fixpipe_element<T, U>(), src.address_, intriParams, intriParams.ndNum,
            false);
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
MODEL_INLINE void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<U>& src,
                          const FixpipeParamsArch3510<config.format>& intriParams) {
    using namespace shmemtest::model;
    if (config.format != CO2Layout::ROW_MAJOR) lacks("Fixpipe into fractals or columns");
    fixpipe(dst.address_, fixpipe_element<T, U>(), src.address_, intriParams,
            intriParams.params.ndNum, true);
}

// The older way out of L0C, which takes its number of matrices from SetFixpipeNz2ndFlag.
template <class T, class U>
MODEL_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<U>& src,
                           const DataCopyCO12DstParams& p) {
    using namespace shmemtest::model;
    if (!p.nz2ndEn || p.reluPre > 1)
        lacks("DataCopy out of L0C into fractals, or with a leaky ReLU");
    fixpipe(dst.address_, fixpipe_element<T, U>(), src.address_,
            {p.nSize, p.mSize, p.srcStride, p.dstStride, p.reluPre == 1, p.quantPre, p.unitFlag, 0,
             p.channelSplit},
            1, false);
}

MODEL_INLINE void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t, uint32_t) {
    if (ndNum != 1) shmemtest::model::lacks("SetFixpipeNz2ndFlag with several matrices");
}

// The order in which Mmad fills its result changes only speed.
MODEL_INLINE void SetMMLayoutTransform(bool) {}
MODEL_INLINE void SetMMRowMajor() {}
MODEL_INLINE void SetMMColumnMajor() {}
// It rounds operands of float, which the model's Mmad refuses to compile.
MODEL_INLINE void SetHF32Mode(bool) {}

}  // namespace AscendC
