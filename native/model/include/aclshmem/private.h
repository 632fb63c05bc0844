// The library's private device calls, which its examples and other libraries use all the same.
#pragma once

#include "aclshmem/library.h"
#include "aclshmem/signal.h"
#include "ascendc/copy.h"
#include "ascendc/sync.h"

namespace shmemtest::model {

MODEL_API void* library_state();
MODEL_API void barrier_of_vector_cores();
MODEL_API void mark_profile(int64_t frame, bool ends);

struct BytesOrBlocks {
    MODEL_INLINE BytesOrBlocks(uint32_t bytes) : params(1, bytes, 0, 0, 0) {}
    MODEL_INLINE BytesOrBlocks(const AscendC::DataCopyExtParams& params) : params(params) {}

    AscendC::DataCopyExtParams params;
};

template <class T>
MODEL_INLINE AscendC::GlobalTensor<T> global_at(__gm__ T* pointer) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(pointer);
    return tensor;
}

template <class T>
MODEL_INLINE AscendC::LocalTensor<T> local_at(__ubuf__ T* pointer) {
    return {AscendC::TPosition::VECIN, static_cast<uint32_t>((uint64_t)pointer), 0};
}

}  // namespace shmemtest::model

constexpr uint64_t ACLSHMEM_INTERNAL_UB_BUF_START_ADDR = 188 << 10;
constexpr uint64_t ACLSHMEM_DATA_CACHE_LINE_SIZE = 64;
constexpr uint32_t UB_ALIGN_SIZE_64 = 64;

MODEL_INLINE __gm__ aclshmem_device_host_state_t* aclshmemi_get_state() {
    return (__gm__ aclshmem_device_host_state_t*)shmemtest::model::library_state();
}
MODEL_INLINE int aclshmemi_get_my_pe() { return aclshmem_my_pe(); }
MODEL_INLINE int aclshmemi_get_total_pe() { return aclshmem_n_pes(); }
MODEL_INLINE uint64_t aclshmemi_get_heap_size() { return aclshmemi_get_state()->heap_size; }

MODEL_INLINE void aclshmemi_barrier_core_soft() { shmemtest::model::barrier_of_vector_cores(); }
MODEL_INLINE void dsb_all() { AscendC::DataSyncBarrier<AscendC::MemDsbT::ALL>(); }

template <class T>
MODEL_INLINE void aclshmemi_store(__gm__ T* addr, T val) {
    *addr = val;
}

template <class T>
MODEL_INLINE T aclshmemi_load(__gm__ T* addr) {
    return *addr;
}

MODEL_INLINE void aclshmemi_signal_op(__gm__ int32_t* sig_addr, int32_t signal, int sig_op,
                                      int pe) {
    aclshmemx_signal_op(sig_addr, signal, sig_op, pe);
}
MODEL_INLINE void aclshmemi_signal_set(__gm__ int32_t* addr, int pe, int32_t val) {
    aclshmemx_signal_op(addr, val, ACLSHMEM_SIGNAL_SET, pe);
}
MODEL_INLINE void aclshmemi_signal_add(__gm__ int32_t* addr, int pe, int32_t val) {
    aclshmemx_signal_op(addr, val, ACLSHMEM_SIGNAL_ADD, pe);
}

// Each is one DataCopyPad, with no flag before or after it. A size counts bytes.
template <class T>
MODEL_INLINE void aclshmemi_copy_ub2gm(const AscendC::GlobalTensor<T>& dst,
                                       const AscendC::LocalTensor<T>& src,
                                       shmemtest::model::BytesOrBlocks size, bool = true) {
    AscendC::DataCopyPad(dst, src, size.params);
}

template <class T>
MODEL_INLINE void aclshmemi_copy_gm2ub(const AscendC::LocalTensor<T>& dst,
                                       const AscendC::GlobalTensor<T>& src,
                                       shmemtest::model::BytesOrBlocks size, bool = true) {
    AscendC::DataCopyPad(dst, src, size.params, AscendC::DataCopyPadExtParams<T>());
}

template <class T>
MODEL_INLINE void aclshmemi_copy_ub2gm(__gm__ T* dst, __ubuf__ T* src,
                                       shmemtest::model::BytesOrBlocks size, bool = true) {
    aclshmemi_copy_ub2gm(shmemtest::model::global_at(dst), shmemtest::model::local_at(src), size);
}

template <class T>
MODEL_INLINE void aclshmemi_copy_gm2ub(__ubuf__ T* dst, __gm__ T* src,
                                       shmemtest::model::BytesOrBlocks size, bool = true) {
    aclshmemi_copy_gm2ub(shmemtest::model::local_at(dst), shmemtest::model::global_at(src), size);
}
