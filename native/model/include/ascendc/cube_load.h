// The ways in: global memory to L1, and L1 to L0A and L0B.
#pragma once

#include "ascendc/cube_instructions.h"

namespace AscendC {

template <class T, bool enableSmallC0 = false>
MODEL_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const Nd2NzParams& intriParams) {
    shmemtest::model::copy_to_fractals("DataCopy", dst.address_, src.address_,
                                       {intriParams, sizeof(T), false, enableSmallC0});
}

template <class T, bool enableSmallC0 = false>
MODEL_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const Dn2NzParams& p) {
    const Nd2NzParams params(p.dnNum, p.nValue, p.dValue, p.srcDnMatrixStride, p.srcDValue,
                             p.dstNzC0Stride, p.dstNzNStride, p.dstNzMatrixStride);
    shmemtest::model::copy_to_fractals("DataCopy", dst.address_, src.address_,
                                       {params, sizeof(T), true, enableSmallC0});
}

#define MODEL_FILL(Name)                                                                         \
    template <class T>                                                                           \
    MODEL_INLINE void Name(const LocalTensor<T>& dst,                                            \
                           const InitConstValueParams<shmemtest::model::Exactly<T>>& p) {        \
        static_assert(sizeof(T) == 2 || sizeof(T) == 4, #Name " takes 16-bit and 32-bit types"); \
        const uint32_t word = shmemtest::model::raw_bits(p.initValue);                           \
        shmemtest::model::fill_blocks(                                                           \
            #Name, dst.address_,                                                                 \
            {p.repeatTimes, p.blockNum, p.dstGap, sizeof(T) == 2 ? word << 16 | word : word});   \
    }
MODEL_FILL(Fill)
MODEL_FILL(InitConstValue)
#undef MODEL_FILL

#define MODEL_LOAD_DATA(Source)                                                         \
    template <class T>                                                                  \
    MODEL_INLINE void LoadData(const LocalTensor<T>& dst, const Source<T>& src,         \
                               const LoadData2DParams& loadDataParams) {                \
        using namespace shmemtest::model;                                               \
        load_fractals(dst.address_, end_of(src), loadDataParams, SizeOfBits<T>::value); \
    }                                                                                   \
    template <class T>                                                                  \
    MODEL_INLINE void LoadData(const LocalTensor<T>& dst, const Source<T>& src,         \
                               const LoadData2DParamsV2& loadDataParams) {              \
        using namespace shmemtest::model;                                               \
        load_fractals("LoadData", dst.address_, end_of(src), loadDataParams,            \
                      SizeOfBits<T>::value);                                            \
    }
MODEL_LOAD_DATA(LocalTensor)
MODEL_LOAD_DATA(GlobalTensor)
#undef MODEL_LOAD_DATA

template <class T, class U = T>
MODEL_INLINE void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src,
                           const LocalTensor<fp8_e8m0_t>& srcMx,
                           const LoadData2DParamsV2& loadDataParams,
                           const LoadData2DMxParams& loadMxDataParams) {
    using namespace shmemtest::model;
    static_assert(SupportType<T, fp8_e4m3fn_t, fp8_e5m2_t, fp4x2_e2m1_t, fp4x2_e1m2_t>(),
                  "LoadData with scales takes fp8 and fp4");
    load_fractals("LoadData", dst.address_, end_of(src), loadDataParams, SizeOfBits<T>::value);
    load_scale_fractals("LoadData", dst.address_, srcMx.address_, loadMxDataParams);
}

template <class T>
MODEL_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                        const LoadData2dTransposeParams& p) {
    shmemtest::model::transpose_fractals(
        dst.address_, src.address_,
        {p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.dstFracGap, 0, p.addrMode},
        SizeOfBits<T>::value, true);
}

template <class T>
MODEL_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                        const LoadData2dTransposeParamsV2& loadDataParams) {
    shmemtest::model::transpose_fractals(dst.address_, src.address_, loadDataParams,
                                         SizeOfBits<T>::value, false);
}

template <class T = int8_t, class U = uint8_t>
MODEL_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                     const LocalTensor<U>& idx,
                                     const LoadData2DParams& loadDataParam) {
    static_assert(std::is_same_v<T, int8_t> && std::is_same_v<U, uint8_t>,
                  "LoadDataWithSparse takes int8_t, with indices of uint8_t");
    shmemtest::model::load_sparse_fractals(dst.address_, src.address_, idx.address_, loadDataParam);
}

}  // namespace AscendC

// The compiler's own calls for scales alone. `dst` is the operand's offset over 16.
#define MODEL_LOAD_SCALES(name, position)                                                     \
    template <class T>                                                                        \
    MODEL_INLINE void name(uint64_t dst, __cbuf__ T* src, uint16_t x_start, uint16_t y_start, \
                           uint8_t x_step, uint8_t y_step, uint16_t src_stride,               \
                           uint16_t dst_stride) {                                             \
        using namespace shmemtest::model;                                                     \
        load_scale_fractals(#name, placed(AscendC::TPosition::position, dst * 16),            \
                            placed(AscendC::TPosition::A1, (uint64_t)src),                    \
                            {x_start, y_start, x_step, y_step, src_stride, dst_stride});      \
    }
MODEL_LOAD_SCALES(load_cbuf_to_ca_mx, A2)
MODEL_LOAD_SCALES(load_cbuf_to_cb_mx, B2)

// The compiler's own 2D loads, in the 950's form.
#define MODEL_LOAD_2D(name, Space, position, bits)                                               \
    template <class T>                                                                           \
    MODEL_INLINE void name(Space T* dst, __cbuf__ T* src, uint16_t m_start, uint16_t k_start,    \
                           uint8_t m_step, uint8_t k_step, int16_t src_stride,                   \
                           uint16_t dst_stride, bool transposes) {                               \
        using namespace shmemtest::model;                                                        \
        load_fractals(#name, placed(AscendC::TPosition::position, (uint64_t)dst),                \
                      {placed(AscendC::TPosition::A1, (uint64_t)src)},                           \
                      {m_start, k_start, m_step, k_step, src_stride, dst_stride, transposes, 0}, \
                      bits);                                                                     \
    }
MODEL_LOAD_2D(load_cbuf_to_ca, __ca__, A2, 8 * sizeof(T))
MODEL_LOAD_2D(load_cbuf_to_cb, __cb__, B2, 8 * sizeof(T))
MODEL_LOAD_2D(load_cbuf_to_ca_s4, __ca__, A2, 4)
MODEL_LOAD_2D(load_cbuf_to_cb_s4, __cb__, B2, 4)
#undef MODEL_LOAD_2D
