// The MTE engine's device calls, which copy through UB with the core's own pipes.
#pragma once

#include "ascendc/tensor.h"

constexpr uint32_t UB_ALIGN_SIZE = 32;

// Rows of `length` elements, which start `src_ld` and `dst_ld` elements apart.
struct non_contiguous_copy_param {
    uint32_t repeat;
    uint32_t length;
    uint32_t src_ld;
    uint32_t dst_ld;
};

namespace shmemtest::model {

enum class Direction : uint8_t { kPut, kGet };

// The UB through which an MTE transfer passes, a piece at a time, and the event id that it uses.
struct Relay {
    const void* buffer;
    uint32_t bytes;
    uint32_t event_id;
    bool is_default = false;  // SHMEM chose it, so the kernel may have data there.
};

// One side of a transfer. A pointer that loses its __ubuf__ becomes an address in this core.
struct Side {
    template <class T>
    MODEL_INLINE Side(T* pointer) : pointer((const void*)pointer) {}
    template <class T>
    MODEL_INLINE Side(const AscendC::GlobalTensor<T>& tensor) : pointer(tensor.address_) {}
    template <class T>
    MODEL_INLINE Side(const AscendC::LocalTensor<T>& tensor)
        : pointer(nullptr), tensor(tensor.address_), is_tensor(true) {}

    const void* pointer;
    AscendC::TBuffAddr tensor = {};
    bool is_tensor = false;
};

// How many elements to move, in one run or in rows.
struct Amount {
    MODEL_INLINE Amount(uint32_t count) : rows{1, count, count, count}, has_rows(false) {}
    MODEL_INLINE Amount(const non_contiguous_copy_param& rows) : rows(rows), has_rows(true) {}
    MODEL_INLINE Amount(uint32_t repeat, uint32_t length, uint32_t src_ld, uint32_t dst_ld)
        : rows{repeat, length, src_ld, dst_ld}, has_rows(true) {}

    non_contiguous_copy_param rows;
    bool has_rows;
};

struct Transfer {
    Direction direction;
    Side to;
    Side from;
    uint32_t element_bytes;
    Amount amount;
    int pe;
};

// A transfer that starts or ends in UB needs no relay. Any other is given the default one.
MODEL_API void mte_transfer(const Transfer& transfer);
MODEL_API void mte_transfer(const Transfer& transfer, const Relay& relay);

}  // namespace shmemtest::model

// The last argument of the first form turns the L2 cache off, which changes only speed.
#define MODEL_MTE_CALLS(name, direction, To, From)                                                \
    template <class T>                                                                            \
    MODEL_INLINE void name(__gm__ T* dst, __gm__ T* src, __ubuf__ T* buf, uint32_t ub_size,       \
                           shmemtest::model::Amount amount, int pe, uint32_t sync_id,             \
                           bool = true) {                                                         \
        shmemtest::model::mte_transfer(                                                           \
            {direction, dst, src, sizeof(T), amount, pe},                                         \
            {(void*)buf, ub_size - ub_size % uint32_t{sizeof(T)}, sync_id});                      \
    }                                                                                             \
    template <class T>                                                                            \
    MODEL_INLINE void name(AscendC::GlobalTensor<T> dst, AscendC::GlobalTensor<T> src,            \
                           AscendC::LocalTensor<T> buf, shmemtest::model::Amount amount, int pe,  \
                           uint32_t sync_id) {                                                    \
        name(dst.GetPhyAddr(0), src.GetPhyAddr(0), (__ubuf__ T*)buf.GetPhyAddr(),                 \
             buf.GetSize() * sizeof(T), amount, pe, sync_id);                                     \
    }                                                                                             \
    template <class T>                                                                            \
    MODEL_INLINE void name(To T* dst, From T* src, shmemtest::model::Amount amount, int pe,       \
                           uint32_t) {                                                            \
        shmemtest::model::mte_transfer({direction, dst, src, sizeof(T), amount, pe});             \
    }                                                                                             \
    template <class T>                                                                            \
    MODEL_INLINE void name(__gm__ T* dst, __gm__ T* src, shmemtest::model::Amount amount, int pe, \
                           bool) {                                                                \
        shmemtest::model::mte_transfer({direction, dst, src, sizeof(T), amount, pe});             \
    }
MODEL_MTE_CALLS(aclshmemx_mte_put_nbi, shmemtest::model::Direction::kPut, __gm__, __ubuf__)
MODEL_MTE_CALLS(aclshmemx_mte_get_nbi, shmemtest::model::Direction::kGet, __ubuf__, __gm__)
#undef MODEL_MTE_CALLS

template <class T>
MODEL_INLINE void aclshmemx_mte_put_nbi(AscendC::GlobalTensor<T> dst, AscendC::LocalTensor<T> src,
                                        shmemtest::model::Amount amount, int pe, uint32_t) {
    using namespace shmemtest::model;
    mte_transfer({Direction::kPut, dst, src, sizeof(T), amount, pe});
}

template <class T>
MODEL_INLINE void aclshmemx_mte_get_nbi(AscendC::LocalTensor<T> dst, AscendC::GlobalTensor<T> src,
                                        shmemtest::model::Amount amount, int pe, uint32_t) {
    using namespace shmemtest::model;
    mte_transfer({Direction::kGet, dst, src, sizeof(T), amount, pe});
}

MODEL_API void aclshmemx_mte_quiet();
