// The C interface's moves on the cube core, in the 950's forms.
#pragma once

#include "ascendc/cube.h"
#include "c_api/vector_datamove/vector_datamove.h"

namespace shmemtest::model {

template <class Pointer>
MODEL_INLINE AscendC::TBuffAddr in_l1(Pointer pointer) {
    return placed(AscendC::TPosition::A1, (uint64_t)pointer);
}

// The arguments that the three ways out of L0C end with.
struct ResultOptions {
    uint8_t clip_relu_pre, unit_flag;
    uint64_t quant_pre;
    uint8_t relu_pre;
    bool channel_split, nz2nd;
    uint64_t quant_post;
    uint8_t relu_post;
    bool clip_relu_post;
    uint8_t eltwise_op;
    bool eltwise_antq, c0_pad, broadcast = false, nz2dn = false;
};

template <class... Options>
MODEL_INLINE ResultOptions result_options(uint8_t clip, uint8_t flag, uint64_t quant, uint8_t relu,
                                          bool split, bool nz2nd, uint64_t quant_post,
                                          uint8_t relu_post, bool clip_post, uint8_t eltwise,
                                          Options... switches) {
    return {clip,
            flag,
            quant,
            relu,
            split,
            nz2nd,
            quant_post,
            relu_post,
            clip_post,
            eltwise,
            bool(switches)...};
}

template <class T, class U>
MODEL_INLINE void move_result(const char* name, const MoveEnd& to, __cc__ U* from, uint16_t n,
                              uint16_t m, uint32_t target_stride, uint16_t source_stride,
                              const ResultOptions& o, uint8_t dual = 0, bool sub_block = false) {
    using AscendC::CO2Layout;
    if (o.clip_relu_pre || o.quant_post || o.relu_post || o.clip_relu_post || o.eltwise_op ||
        o.eltwise_antq || o.c0_pad || o.broadcast)
        lacks("clipping, a second stage, padding or broadcast on the way out of L0C");
    fixpipe(name, {to,
                   element_of<T>(),
                   {placed(AscendC::TPosition::CO1, (uint64_t)from), element_of<U>()},
                   o.nz2nd   ? CO2Layout::ROW_MAJOR
                   : o.nz2dn ? CO2Layout::COLUMN_MAJOR
                             : CO2Layout::NZ,
                   {n, m, source_stride, target_stride, false, QuantMode_t(o.quant_pre),
                    o.unit_flag, 0, o.channel_split},
                   o.relu_pre,
                   ResultMove::kInstruction,
                   dual,
                   sub_block});
}

}  // namespace shmemtest::model

MODEL_INLINE uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }

#define MODEL_SET_REGISTER(name, which)                                   \
    MODEL_INLINE void name(uint64_t config) {                             \
        set_cube_register(shmemtest::model::CubeRegister::which, config); \
    }
MODEL_SET_REGISTER(asc_set_gm2l1_nz_para, kNzStrides)
MODEL_SET_REGISTER(asc_set_gm2l1_pad, kCopyPad)
MODEL_SET_REGISTER(asc_set_l0c2gm_channel_para, kResultRows)
MODEL_SET_REGISTER(asc_set_l0c_copy_prequant, kQuantScalar)
#undef MODEL_SET_REGISTER

MODEL_INLINE void asc_set_l0c2gm_nz2nd(uint64_t nd_num, uint64_t src_nd_stride,
                                       uint64_t dst_nd_stride) {
    shmemtest::model::set_result_matrices(nd_num, src_nd_stride, dst_nd_stride);
}

template <class T>
MODEL_INLINE void asc_copy_gm2l1_align(__cbuf__ T* dst, __gm__ T* src, uint32_t n_burst,
                                       uint32_t len_burst, uint8_t left_padding_count,
                                       uint8_t right_padding_count, bool data_select_bit,
                                       uint8_t /*l2_cache_ctl*/, uint64_t burst_src_stride,
                                       uint32_t burst_dst_stride) {
    using namespace shmemtest::model;
    copy_bursts_in<T>(in_l1(dst), (void*)src, n_burst, len_burst, left_padding_count,
                      right_padding_count, data_select_bit, burst_src_stride, burst_dst_stride);
}

// The source's strides are in bytes. The target's come from asc_set_gm2l1_nz_para.
#define MODEL_COPY_TO_FRACTALS(name, by_columns)                                              \
    template <class T>                                                                        \
    MODEL_INLINE void name(__cbuf__ T* dst, __gm__ T* src, uint64_t loop1_src_stride,         \
                           uint8_t /*l2_cache_ctl*/, uint16_t n_value, uint32_t d_value,      \
                           uint64_t loop4_src_stride, bool smallc0_en) {                      \
        using namespace shmemtest::model;                                                     \
        const uint64_t nz = cube_register(CubeRegister::kNzStrides);                          \
        const AscendC::Nd2NzParams params(nz, n_value, d_value, loop4_src_stride / sizeof(T), \
                                          loop1_src_stride / sizeof(T), nz >> 32, nz >> 16,   \
                                          (nz >> 48) * 32 / sizeof(T));                       \
        copy_to_fractals(#name, in_l1(dst), (void*)src,                                       \
                         {params, sizeof(T), by_columns, smallc0_en, true});                  \
    }
MODEL_COPY_TO_FRACTALS(asc_copy_gm2l1_nd2nz, false)
MODEL_COPY_TO_FRACTALS(asc_copy_gm2l1_dn2nz, true)
#undef MODEL_COPY_TO_FRACTALS

union asc_fill_value_config {
    uint64_t config = 0;
    struct {
        uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15;
    };
};

template <class T, class Value>
MODEL_INLINE void asc_fill_l1(__cbuf__ T* dst, Value value, const asc_fill_value_config& config) {
    using namespace shmemtest::model;
    static_assert(sizeof(Value) == 2 || sizeof(Value) == 4, "asc_fill_l1 takes 16 or 32 bits");
    const uint32_t word = raw_bits(value);
    fill_blocks("asc_fill_l1", in_l1(dst),
                {uint16_t(config.repeat), uint16_t(config.blk_num), uint16_t(config.dst_gap),
                 sizeof(Value) == 2 ? word << 16 | word : word});
}

#define MODEL_LOAD(name, Space, position, transposes)                                              \
    template <class T>                                                                             \
    MODEL_INLINE void name(Space T* dst, __cbuf__ T* src, uint16_t m_start_position,               \
                           uint16_t k_start_position, uint8_t m_step, uint8_t k_step,              \
                           int16_t src_stride, uint16_t dst_stride) {                              \
        using namespace shmemtest::model;                                                          \
        load_fractals(#name, placed(AscendC::TPosition::position, (uint64_t)dst), {in_l1(src)},    \
                      {m_start_position, k_start_position, m_step, k_step, src_stride, dst_stride, \
                       transposes, 0},                                                             \
                      AscendC::SizeOfBits<T>::value);                                              \
    }
MODEL_LOAD(asc_copy_l12l0a, __ca__, A2, false)
MODEL_LOAD(asc_copy_l12l0a_transpose, __ca__, A2, true)
MODEL_LOAD(asc_copy_l12l0b, __cb__, B2, false)
MODEL_LOAD(asc_copy_l12l0b_transpose, __cb__, B2, true)
#undef MODEL_LOAD
MODEL_LOAD_SCALES(asc_copy_l12l0a_mx, A2)
MODEL_LOAD_SCALES(asc_copy_l12l0b_mx, B2)

template <class T>
MODEL_INLINE void asc_copy_l12bt(uint64_t dst, __cbuf__ T* src, uint16_t conv_control,
                                 uint16_t n_burst, uint16_t len_burst, uint16_t source_gap,
                                 uint16_t dst_gap) {
    using namespace shmemtest::model;
    Bursts bursts{{n_burst, len_burst, source_gap, dst_gap}, Bursts::kInstruction};
    bursts.widens = widening_of<T>(conv_control != 0);
    copy_on_chip("asc_copy_l12bt", placed(AscendC::TPosition::C2, dst), in_l1(src), bursts);
}

template <class T, class U>
MODEL_INLINE void asc_copy_l12fb(__fbuf__ T* dst, __cbuf__ U* src, uint16_t n_burst,
                                 uint16_t len_burst, uint16_t src_gap_size, uint16_t dst_gap_size) {
    using namespace shmemtest::model;
    copy_on_chip("asc_copy_l12fb", placed(AscendC::TPosition::C2PIPE2GM, (uint64_t)dst), in_l1(src),
                 {{n_burst, len_burst, src_gap_size, dst_gap_size}, Bursts::kInstruction});
}

template <class T, class U>
MODEL_INLINE void asc_copy_l12ub(__ubuf__ T* dst, __cbuf__ U* src, bool sub_blockid,
                                 uint16_t n_burst, uint16_t len_burst, uint16_t src_gap,
                                 uint16_t dst_gap) {
    using namespace shmemtest::model;
    Bursts bursts{{n_burst, len_burst, src_gap, dst_gap}, Bursts::kInstruction};
    bursts.sub_block = sub_blockid;
    copy_on_chip("asc_copy_l12ub", placed(AscendC::TPosition::VECCALC, (uint64_t)dst), in_l1(src),
                 bursts);
}

template <class T, class U, class... Options>
MODEL_INLINE void asc_copy_l0c2gm(__gm__ T* dst, __cc__ U* src, uint16_t n_size, uint16_t m_size,
                                  uint32_t dst_stride, uint16_t src_stride,
                                  uint8_t /*l2_cache_ctl*/, Options... options) {
    using namespace shmemtest::model;
    static_assert(sizeof...(options) == 14, "the model has the 950's asc_copy_l0c2gm");
    move_result<T>("asc_copy_l0c2gm", {{}, true, (void*)dst}, src, n_size, m_size, dst_stride,
                   src_stride, result_options(options...));
}

template <class T, class U, class... Options>
MODEL_INLINE void asc_copy_l0c2ub(__ubuf__ T* dst, __cc__ U* src, uint16_t n_size, uint16_t m_size,
                                  uint32_t dst_stride, uint16_t src_stride, uint8_t dual_dst_ctl,
                                  bool sub_blockid, Options... options) {
    using namespace shmemtest::model;
    static_assert(sizeof...(options) == 14, "asc_copy_l0c2ub takes 22 arguments");
    move_result<T>("asc_copy_l0c2ub", {placed(AscendC::TPosition::VECCALC, (uint64_t)dst)}, src,
                   n_size, m_size, dst_stride, src_stride, result_options(options...), dual_dst_ctl,
                   sub_blockid);
}

// The longer form starts its options with a mode for the L2 cache.
template <class T, class U, class... Options>
MODEL_INLINE void asc_copy_l0c2l1(__cbuf__ T* dst, __cc__ U* src, uint16_t n_size, uint16_t m_size,
                                  uint32_t dst_stride, uint16_t src_stride, uint8_t first,
                                  Options... options) {
    using namespace shmemtest::model;
    static_assert(sizeof...(options) == 11 || sizeof...(options) == 14,
                  "the model has the 950's asc_copy_l0c2l1");
    ResultOptions all;
    if constexpr (sizeof...(options) == 11) {
        all = result_options(first, options...);
    } else {
        all = result_options(options...);
    }
    move_result<T>("asc_copy_l0c2l1", {in_l1(dst)}, src, n_size, m_size, dst_stride, src_stride,
                   all);
}

MODEL_SYNC_FORM(asc_copy_gm2l1_align)
MODEL_SYNC_FORM(asc_copy_gm2l1_nd2nz)
MODEL_SYNC_FORM(asc_copy_gm2l1_dn2nz)
MODEL_SYNC_FORM(asc_fill_l1)
MODEL_SYNC_FORM(asc_copy_l12l0a)
MODEL_SYNC_FORM(asc_copy_l12l0a_transpose)
MODEL_SYNC_FORM(asc_copy_l12l0a_mx)
MODEL_SYNC_FORM(asc_copy_l12l0b)
MODEL_SYNC_FORM(asc_copy_l12l0b_transpose)
MODEL_SYNC_FORM(asc_copy_l12l0b_mx)
MODEL_SYNC_FORM(asc_copy_l12ub)
MODEL_SYNC_FORM(asc_copy_l0c2gm)
MODEL_SYNC_FORM(asc_copy_l0c2l1)
MODEL_SYNC_FORM(asc_copy_l0c2ub)
