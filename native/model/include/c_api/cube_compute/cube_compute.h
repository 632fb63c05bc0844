// The C interface's products.
#pragma once

#include "ascendc/cube.h"
#include "c_api/sync/sync.h"

// The high half of `c_matrix` is the offset of the bias.
#define MODEL_MMAD(name, kind)                                                                     \
    template <class T, class U, class S>                                                           \
    MODEL_INLINE void name(__cc__ T* c_matrix, __ca__ U* a_matrix, __cb__ S* b_matrix, uint16_t m, \
                           uint16_t k, uint16_t n, uint8_t unit_flag, bool disable_gemv,           \
                           bool c_matrix_source, bool c_matrix_init_val) {                         \
        using namespace shmemtest::model;                                                          \
        using AscendC::TPosition;                                                                  \
        AscendC::MmadParams params(m, n, k, unit_flag, c_matrix_source, c_matrix_init_val);        \
        params.disableGemv = disable_gemv;                                                         \
        mmad(#name, {{placed(TPosition::CO1, (uint64_t)c_matrix), element_of<T>()},                \
                     {placed(TPosition::A2, (uint64_t)a_matrix), element_of<U>()},                 \
                     {placed(TPosition::B2, (uint64_t)b_matrix), element_of<S>()},                 \
                     Product::kind,                                                                \
                     params,                                                                       \
                     placed(TPosition::C2, (uint64_t)c_matrix >> 32)});                            \
    }
MODEL_MMAD(asc_mmad, kPlain)
MODEL_MMAD(asc_mmad_mx, kScaled)
#undef MODEL_MMAD
MODEL_SYNC_FORM(asc_mmad)
MODEL_SYNC_FORM(asc_mmad_mx)

// The factors start `quant_pre` times 128 bytes into the Fixpipe's table.
MODEL_INLINE void asc_set_l0c2gm_config(uint64_t /*relu_pre*/, uint64_t quant_pre,
                                        bool enable_unit_flag) {
    using namespace shmemtest::model;
    set_cube_register(CubeRegister::kQuantTable, uint8_t(quant_pre) * 128);
    if (enable_unit_flag) clear_unit_flags();
}

// The model has only the bits of the control register that change a product.
MODEL_INLINE int64_t asc_get_ctrl() {
    return cube_register(shmemtest::model::CubeRegister::kModes);
}
MODEL_INLINE void asc_set_ctrl(uint64_t config) {
    using namespace shmemtest::model;
    if (config & ~(kFp8IsHifloat8 | kHf32 | kHf32TiesToZero))
        lacks("asc_set_ctrl, but for bits 45 to 47");
    set_cube_register(CubeRegister::kModes, config);
}

MODEL_INLINE void asc_enable_hif8() {
    shmemtest::model::set_cube_mode(shmemtest::model::kFp8IsHifloat8, true);
}
MODEL_INLINE void asc_enable_fp8() {
    shmemtest::model::set_cube_mode(shmemtest::model::kFp8IsHifloat8, false);
}
MODEL_INLINE void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
MODEL_INLINE void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
MODEL_INLINE void asc_enable_hf32_trans(uint32_t mode) { AscendC::SetHF32TransMode(mode != 0); }
MODEL_INLINE void asc_set_mmad_direction_m() { AscendC::SetMMColumnMajor(); }
MODEL_INLINE void asc_set_mmad_direction_n() { AscendC::SetMMRowMajor(); }
