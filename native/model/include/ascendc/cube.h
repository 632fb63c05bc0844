// The cube core's calls: the loads, the products, and the ways out.
#pragma once

#include "ascendc/cube_load.h"
#include "ascendc/cube_load_3d.h"
#include "ascendc/cube_traits.h"
#include "ascendc/fixpipe.h"

namespace shmemtest::model {

// Even a plain Mmad applies the scales of these types.
template <class T>
constexpr bool kHasScales = AscendC::SupportType<T, AscendC::mx_fp8_e4m3_t, AscendC::mx_fp8_e5m2_t,
                                                 fp4x2_e2m1_t, fp4x2_e1m2_t>();

template <class T, class U, class S>
MODEL_INLINE Product product_of(const AscendC::LocalTensor<T>& result,
                                const AscendC::LocalTensor<U>& left,
                                const AscendC::LocalTensor<S>& right, Product::Kind kind,
                                const AscendC::MmadParams& params) {
    return {{result.address_, element_of<T>()},
            {left.address_, element_of<U>()},
            {right.address_, element_of<S>()},
            kHasScales<U> ? Product::kScaled : kind,
            params};
}

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_MMAD(Name, kind)                                                           \
    template <class T, class U, class S>                                                 \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm,          \
                           const LocalTensor<S>& filter, const MmadParams& mmadParams) { \
        using namespace shmemtest::model;                                                \
        mmad(#Name, product_of(dst, fm, filter, Product::kind, mmadParams));             \
    }                                                                                    \
    template <class T, class U, class S, class V>                                        \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm,          \
                           const LocalTensor<S>& filter, const LocalTensor<V>& bias,     \
                           const MmadParams& mmadParams) {                               \
        using namespace shmemtest::model;                                                \
        Product product = product_of(dst, fm, filter, Product::kind, mmadParams);        \
        product.bias = bias.address_;                                                    \
        product.params.cmatrixSource = TPosition(bias.GetPosition()) != TPosition::CO1;  \
        mmad(#Name, product);                                                            \
    }
MODEL_MMAD(Mmad, kPlain)
MODEL_MMAD(MmadMx, kScaled)
MODEL_MMAD(MmadWithSparse, kSparse)
#undef MODEL_MMAD

MODEL_INLINE void SetHF32Mode(bool hf32Mode) {
    shmemtest::model::set_cube_mode(shmemtest::model::kHf32, hf32Mode);
}
MODEL_INLINE void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
MODEL_INLINE void SetHF32TransMode(bool hf32TransMode) {
    shmemtest::model::set_cube_mode(shmemtest::model::kHf32TiesToZero, hf32TransMode);
}
MODEL_INLINE void SetHF32TransMode(HF32TransMode mode) {
    SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO);
}

// The order in which Mmad fills its result changes only speed.
MODEL_INLINE void SetMMLayoutTransform(bool) {}
MODEL_INLINE void SetMMRowMajor() {}
MODEL_INLINE void SetMMColumnMajor() {}

}  // namespace AscendC
