// The ways out of L0C: to global memory, to L1, and on a 950 to a vector core's UB.
#pragma once

#include "ascendc/cube_instructions.h"

namespace shmemtest::model {

MODEL_INLINE void set_result_matrices(uint64_t count, uint64_t source, uint64_t target) {
    set_cube_register(CubeRegister::kResultMatrices, target << 32 | source << 16 | count);
}

// Each sets the registers as its kind of parameters says, and completes the move.
MODEL_INLINE void configure(ResultMove& move, const AscendC::FixpipeParamsV220& p) {
    if (move.layout != AscendC::CO2Layout::NZ)
        set_result_matrices(p.ndNum, p.srcNdStride, p.dstNdStride);
}

template <AscendC::CO2Layout kLayout>
MODEL_INLINE void configure(ResultMove& move, const AscendC::FixpipeParamsArch3510<kLayout>& p) {
    if constexpr (kLayout == AscendC::CO2Layout::ROW_MAJOR) {
        set_result_matrices(p.params.ndNum, p.params.srcNdStride, p.params.dstNdStride);
    } else if constexpr (kLayout == AscendC::CO2Layout::COLUMN_MAJOR) {
        set_result_matrices(p.params.dnNum, p.params.srcNzMatrixStride, p.params.dstDnMatrixStride);
        set_cube_register(CubeRegister::kResultRows, uint64_t{p.params.srcNzC0Stride} << 48);
    }
    move.form = ResultMove::kArch3510;
    move.dual_target = p.dualDstCtl;
    move.sub_block = p.subBlockId;
}

template <class T, class U, class Params>
MODEL_INLINE void store_result(const MoveEnd& to, const AscendC::LocalTensor<U>& from,
                               AscendC::CO2Layout layout, const Params& params,
                               const AscendC::TBuffAddr* factors = nullptr) {
    ResultMove move{to,
                    element_of<T>(),
                    {from.address_, element_of<U>()},
                    layout,
                    params,
                    params.reluEn,
                    ResultMove::kV220};
    move.factors_in_l1 = factors;
    configure(move, params);
    fixpipe("Fixpipe", move);
}

template <class T, class U>
MODEL_INLINE void copy_result(const MoveEnd& to, const AscendC::LocalTensor<U>& from,
                              const AscendC::DataCopyCO12DstParams& p) {
    using AscendC::CO2Layout;
    if (p.clipReluPre != 0 || p.eltWiseOp != 0) lacks("DataCopy with clipReluPre or eltWiseOp");
    fixpipe("DataCopy", {to,
                         element_of<T>(),
                         {from.address_, element_of<U>()},
                         p.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ,
                         {p.nSize, p.mSize, p.srcStride, p.dstStride, false, p.quantPre, p.unitFlag,
                          0, p.channelSplit},
                         p.reluPre,
                         ResultMove::kDataCopy});
}

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_FIXPIPE(Tensor, Params)                                                           \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                    \
    MODEL_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src,                  \
                              const Params& intriParams) {                                      \
        using namespace shmemtest::model;                                                       \
        store_result<T>(end_of(dst), src, config.format, intriParams);                          \
    }                                                                                           \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                    \
    MODEL_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src,                  \
                              const LocalTensor<uint64_t>& cbufWorkspace,                       \
                              const Params& intriParams) {                                      \
        using namespace shmemtest::model;                                                       \
        store_result<T>(end_of(dst), src, config.format, intriParams, &cbufWorkspace.address_); \
    }
MODEL_FIXPIPE(GlobalTensor, FixpipeParamsV220)
MODEL_FIXPIPE(LocalTensor, FixpipeParamsV220)
MODEL_FIXPIPE(GlobalTensor, FixpipeParamsArch3510<config.format>)
MODEL_FIXPIPE(LocalTensor, FixpipeParamsArch3510<config.format>)
#undef MODEL_FIXPIPE

// The older way out, which takes the rest of its parameters from the three calls below.
template <class T, class U>
MODEL_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<U>& src,
                           const DataCopyCO12DstParams& intriParams) {
    shmemtest::model::copy_result<T>(shmemtest::model::end_of(dst), src, intriParams);
}
template <class T, class U>
MODEL_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                           const DataCopyCO12DstParams& intriParams) {
    shmemtest::model::copy_result<T>(shmemtest::model::end_of(dst), src, intriParams);
}

MODEL_INLINE void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride) {
    shmemtest::model::set_result_matrices(ndNum, srcNdStride, dstNdStride);
}

MODEL_INLINE void SetFixpipePreQuantFlag(uint64_t config) {
    set_cube_register(shmemtest::model::CubeRegister::kQuantScalar, config);
}

template <class T, bool setRelu = false>
MODEL_INLINE void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
    using namespace shmemtest::model;
    set_cube_register(CubeRegister::kQuantTable, setRelu ? 0 : preData.GetPhyAddr());
    if (isUnitFlag) clear_unit_flags();
}
template <class T>
MODEL_INLINE void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/,
                                   const LocalTensor<T>& quantPre, bool isUnitFlag = false) {
    SetFixPipeConfig(quantPre, isUnitFlag);
}

}  // namespace AscendC
