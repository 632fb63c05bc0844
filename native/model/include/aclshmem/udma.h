// The UDMA engine's device calls.
#pragma once

#include "ascendc/tensor.h"

#define ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE 128U

namespace shmemtest::model {

// How a request reaches its queue: written by the scalar unit, or staged in UB for MTE3.
struct Staging {
    bool through_ub;
    const void* scratch;
    uint32_t event_id;
};

MODEL_API void udma_put(void* to, const void* from, uint64_t bytes, int pe, const Staging& staging);
MODEL_API void udma_get(void* to, const void* from, uint64_t bytes, int pe, const Staging& staging);
MODEL_API void udma_put_signal(void* to, const void* from, uint64_t bytes, uint64_t* flag,
                               uint64_t value, int pe, const Staging& staging);

template <pipe_t kPipe>
MODEL_INLINE Staging staging(const __ubuf__ void* scratch, uint32_t event_id) {
    static_assert(kPipe == PIPE_S || kPipe == PIPE_MTE3, "WQE_PIPE is PIPE_S or PIPE_MTE3");
    return {kPipe == PIPE_MTE3, (const void*)scratch, event_id};
}

}  // namespace shmemtest::model

template <class T, pipe_t WQE_PIPE = PIPE_MTE3>
MODEL_INLINE void aclshmemx_udma_put_nbi(__gm__ T* dst, __gm__ T* src, __ubuf__ T* buf,
                                         uint32_t elem_size, int pe, uint32_t sync_id = 0) {
    using namespace shmemtest::model;
    udma_put((T*)dst, (T*)src, elem_size * sizeof(T), pe, staging<WQE_PIPE>(buf, sync_id));
}

template <class T, pipe_t WQE_PIPE = PIPE_MTE3>
MODEL_INLINE void aclshmemx_udma_put_nbi(const AscendC::GlobalTensor<T>& dst,
                                         const AscendC::GlobalTensor<T>& src,
                                         const AscendC::LocalTensor<T>& buf, uint32_t elem_size,
                                         int pe, uint32_t sync_id) {
    aclshmemx_udma_put_nbi<T, WQE_PIPE>(dst.GetPhyAddr(0), src.GetPhyAddr(0),
                                        (__ubuf__ T*)buf.GetPhyAddr(), elem_size, pe, sync_id);
}

template <class T, pipe_t WQE_PIPE = PIPE_MTE3>
MODEL_INLINE void aclshmemx_udma_get_nbi(__gm__ T* dst, __gm__ T* src, __ubuf__ T* buf,
                                         uint32_t elem_size, int pe, uint32_t sync_id = 0) {
    using namespace shmemtest::model;
    udma_get((T*)dst, (T*)src, elem_size * sizeof(T), pe, staging<WQE_PIPE>(buf, sync_id));
}

template <class T, pipe_t WQE_PIPE = PIPE_MTE3>
MODEL_INLINE void aclshmemx_udma_get_nbi(const AscendC::GlobalTensor<T>& dst,
                                         const AscendC::GlobalTensor<T>& src,
                                         const AscendC::LocalTensor<T>& buf, uint32_t elem_size,
                                         int pe, uint32_t sync_id = 0) {
    aclshmemx_udma_get_nbi<T, WQE_PIPE>(dst.GetPhyAddr(0), src.GetPhyAddr(0),
                                        (__ubuf__ T*)buf.GetPhyAddr(), elem_size, pe, sync_id);
}

template <class T, pipe_t WQE_PIPE = PIPE_MTE3>
MODEL_INLINE void aclshmemx_udma_put_signal_nbi(__gm__ T* dst, __gm__ T* src, uint32_t elem_size,
                                                __gm__ uint64_t* sig_addr, uint64_t signal, int pe,
                                                __ubuf__ uint8_t* buf, uint32_t sync_id = 0) {
    using namespace shmemtest::model;
    udma_put_signal((T*)dst, (T*)src, elem_size * sizeof(T), (uint64_t*)sig_addr, signal, pe,
                    staging<WQE_PIPE>(buf, sync_id));
}

template <class T>
MODEL_INLINE void aclshmemx_udma_put_signal_nbi(__gm__ T* dst, __gm__ T* src, uint32_t elem_size,
                                                __gm__ uint64_t* sig_addr, uint64_t signal,
                                                int pe) {
    aclshmemx_udma_put_signal_nbi<T, PIPE_S>(dst, src, elem_size, sig_addr, signal, pe, nullptr);
}

MODEL_API void aclshmemx_udma_quiet(int pe);
