// The MTE engine's device calls, which copy through UB with the core's own pipes.
#pragma once

#include "ascendc/tensor.h"

namespace shmemtest::model {

// The UB through which an MTE transfer passes, a piece at a time, and the event id that it uses.
struct Relay {
    const void* buffer;
    uint32_t bytes;
    uint32_t event_id;
};

MODEL_API void mte_put(void* to, const void* from, uint64_t bytes, int pe, const Relay& relay);
MODEL_API void mte_get(void* to, const void* from, uint64_t bytes, int pe, const Relay& relay);

}  // namespace shmemtest::model

template <class T>
MODEL_INLINE void aclshmemx_mte_put_nbi(T* dst, T* src, T* buf, uint32_t ub_size,
                                        uint32_t elem_size, int pe, uint32_t sync_id) {
    shmemtest::model::mte_put(dst, src, elem_size * sizeof(T), pe,
                              {buf, ub_size - ub_size % uint32_t{sizeof(T)}, sync_id});
}

template <class T>
MODEL_INLINE void aclshmemx_mte_get_nbi(T* dst, T* src, T* buf, uint32_t ub_size,
                                        uint32_t elem_size, int pe, uint32_t sync_id) {
    shmemtest::model::mte_get(dst, src, elem_size * sizeof(T), pe,
                              {buf, ub_size - ub_size % uint32_t{sizeof(T)}, sync_id});
}

MODEL_API void aclshmemx_mte_quiet();
