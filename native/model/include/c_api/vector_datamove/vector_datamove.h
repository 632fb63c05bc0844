// The C interface's copies to and from UB. Their strides run from start to start, in bytes.
#pragma once

#include "ascendc/copy.h"
#include "ascendc/cube_instructions.h"
#include "c_api/sync/sync.h"

namespace shmemtest::model {

// On chip, blocks either start on whole units, or are packed end to end.
template <class T>
MODEL_INLINE CopyShape shape_of_bursts(uint32_t count, uint64_t bytes, uint64_t padded_bytes,
                                       uint64_t global_stride, uint64_t local_stride,
                                       bool is_inbound) {
    const uint64_t units = (padded_bytes + 31) / 32 * 32;
    if (count <= 1) return {true, sizeof(T), count, bytes, 0, 0};
    if (local_stride % 32 != 0) {
        if (global_stride != bytes || local_stride != bytes)
            lacks("an asc_ copy that packs blocks from apart in global memory");
        return {true, sizeof(T), 1, count * bytes, 0, 0};
    }
    const int64_t global_gap = global_stride - bytes, local_gap = local_stride - units;
    return {true,
            sizeof(T),
            count,
            bytes,
            is_inbound ? global_gap : local_gap,
            is_inbound ? local_gap : global_gap};
}

template <class T>
MODEL_INLINE void copy_bursts_in(const AscendC::TBuffAddr& to, const void* from, uint32_t count,
                                 uint32_t bytes, uint8_t left, uint8_t right, bool pads_constant,
                                 uint64_t source_stride, uint32_t target_stride) {
    const uint64_t value = cube_register(CubeRegister::kCopyPad);
    Padding padding{left * uint32_t{sizeof(T)}, right * uint32_t{sizeof(T)},
                    pads_constant ? &value : nullptr};
    const uint64_t padded = padding.left_bytes + bytes + padding.right_bytes;
    const CopyShape shape =
        shape_of_bursts<T>(count, bytes, padded, source_stride, target_stride, true);
    if (pads_constant && padded == bytes) padding.right_bytes = -shape.block_bytes % 32;
    copy_in(to, from, shape, padding);
}

}  // namespace shmemtest::model

// The L2 cache is coherent, so these change only speed.
enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_KEEP = 4,
    NOTALLOC_CLEAN,
    NOTALLOC_DROP,
};
enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_CLEAN = 4,
};

template <class T>
MODEL_INLINE void asc_set_copy_pad_val(T value) {
    using namespace shmemtest::model;
    set_cube_register(CubeRegister::kCopyPad, raw_bits(value));
}

template <class T, class CacheMode>
MODEL_INLINE void asc_copy_gm2ub_align(__ubuf__ T* dst, __gm__ T* src, uint16_t n_burst,
                                       uint32_t len_burst, uint8_t left_padding_num,
                                       uint8_t right_padding_num, bool enable_constant_pad,
                                       CacheMode, uint64_t src_stride, uint32_t dst_stride) {
    using namespace shmemtest::model;
    copy_bursts_in<T>(placed(AscendC::TPosition::VECCALC, (uint64_t)dst), (void*)src, n_burst,
                      len_burst, left_padding_num, right_padding_num, enable_constant_pad,
                      src_stride, dst_stride);
}
template <class T>
MODEL_INLINE void asc_copy_gm2ub_align(__ubuf__ T* dst, __gm__ T* src, uint32_t size) {
    asc_copy_gm2ub_align(dst, src, 1, size, 0, 0, false, 0, 0, 0);
}

template <class T, class CacheMode>
MODEL_INLINE void asc_copy_ub2gm_align(__gm__ T* dst, __ubuf__ T* src, uint16_t n_burst,
                                       uint32_t len_burst, CacheMode, uint64_t dst_stride,
                                       uint32_t src_stride) {
    using namespace shmemtest::model;
    copy_out((void*)dst, placed(AscendC::TPosition::VECCALC, (uint64_t)src),
             shape_of_bursts<T>(n_burst, len_burst, len_burst, dst_stride, src_stride, false));
}
template <class T>
MODEL_INLINE void asc_copy_ub2gm_align(__gm__ T* dst, __ubuf__ T* src, uint32_t size) {
    asc_copy_ub2gm_align(dst, src, 1, size, 0, 0, 0);
}

// These two count in units of 32 bytes, and their gaps run from end to start.
#define MODEL_COPY_FROM_UB(name, Space, position)                                               \
    template <class T, class U>                                                                 \
    MODEL_INLINE void name(Space T* dst, __ubuf__ U* src, uint16_t n_burst, uint16_t len_burst, \
                           uint16_t src_gap, uint16_t dst_gap) {                                \
        using namespace AscendC;                                                                \
        DataCopy(LocalTensor<uint8_t>(TPosition::position, (uint64_t)dst, 0),                   \
                 LocalTensor<uint8_t>(TPosition::VECCALC, (uint64_t)src, 0),                    \
                 DataCopyParams(n_burst, len_burst, src_gap, dst_gap));                         \
    }                                                                                           \
    template <class T, class U>                                                                 \
    MODEL_INLINE void name(Space T* dst, __ubuf__ U* src, uint32_t size) {                      \
        name(dst, src, 1, size / 32, 0, 0);                                                     \
    }
MODEL_COPY_FROM_UB(asc_copy_ub2ub, __ubuf__, VECCALC)
MODEL_COPY_FROM_UB(asc_copy_ub2l1, __cbuf__, A1)
#undef MODEL_COPY_FROM_UB

MODEL_SYNC_FORM(asc_copy_gm2ub_align)
MODEL_SYNC_FORM(asc_copy_ub2gm_align)
MODEL_SYNC_FORM(asc_copy_ub2ub)
MODEL_SYNC_FORM(asc_copy_ub2l1)
