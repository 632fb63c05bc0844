// Puts and gets that leave the choice of engine to SHMEM, for kernels and for hosts.
// Each name is a function object, which costs far less to compile than its many overloads would.
#pragma once

#include "acl/acl.h"
#include "aclshmem/mte.h"

namespace shmemtest::model {

struct Signal {
    void* word;
    int32_t value;
    int operation;
};

// On a host these enqueue a kernel on SHMEM's own stream; only get_element waits for anything.
MODEL_API void routed_transfer(const Transfer& transfer, bool blocks);
MODEL_API void strided_transfer(const Transfer& transfer);
MODEL_API void put_then_signal(const Transfer& transfer, const Signal& signal);
MODEL_API void put_element(void* to, const void* value, uint32_t bytes, int pe);
MODEL_API void get_element(void* value, const void* from, uint32_t bytes, int pe);

template <class T>
struct SideOf : Side {
    MODEL_INLINE SideOf(const __gm__ T* pointer) : Side(pointer) {}
#ifdef __NPU_ARCH__
    MODEL_INLINE SideOf(const __ubuf__ T* pointer) : Side(pointer) {}
#endif
    MODEL_INLINE SideOf(const AscendC::GlobalTensor<T>& tensor) : Side(tensor) {}
    MODEL_INLINE SideOf(const AscendC::LocalTensor<T>& tensor) : Side(tensor) {}
};

template <>
struct SideOf<void> : Side {
    MODEL_INLINE SideOf(const __gm__ void* pointer) : Side(pointer) {}
};

template <class T, uint32_t kBytes, Direction kDirection, bool kBlocks>
struct Move {
    MODEL_INLINE void operator()(SideOf<T> dst, SideOf<T> src, Amount amount, int pe) const {
        routed_transfer({kDirection, dst, src, kBytes, amount, pe}, kBlocks);
    }
};

template <class T, uint32_t kBytes, Direction kDirection>
struct MoveStrided {
    MODEL_INLINE void operator()(__gm__ T* dest, __gm__ T* source, ptrdiff_t dst, ptrdiff_t sst,
                                 size_t nelems, int pe) const {
        strided_transfer({kDirection, dest, source, kBytes, Amount(nelems, 1, sst, dst), pe});
    }
};

template <class T, uint32_t kBytes>
struct PutSignal {
    MODEL_INLINE void operator()(SideOf<T> dst, SideOf<T> src, Amount amount, __gm__ void* sig_addr,
                                 int32_t signal, int sig_op, int pe) const {
        put_then_signal({Direction::kPut, dst, src, kBytes, amount, pe},
                        {(void*)sig_addr, signal, sig_op});
    }
};

template <class T>
struct PutElement {
    MODEL_INLINE void operator()(__gm__ T* dst, T value, int pe) const {
        put_element((void*)dst, &value, sizeof value, pe);
    }
};

template <class T>
struct GetElement {
    MODEL_INLINE T operator()(const __gm__ T* src, int pe) const {
        T value{};
        get_element(&value, (const void*)src, sizeof value, pe);
        return value;
    }
};

}  // namespace shmemtest::model

#define MODEL_CALL constexpr shmemtest::model::
#define MODEL_PUT shmemtest::model::Direction::kPut
#define MODEL_GET shmemtest::model::Direction::kGet

#define MODEL_MOVES(put, get, T, bytes)                      \
    MODEL_CALL Move<T, bytes, MODEL_PUT, true> put{};        \
    MODEL_CALL Move<T, bytes, MODEL_GET, true> get{};        \
    MODEL_CALL Move<T, bytes, MODEL_PUT, false> put##_nbi{}; \
    MODEL_CALL Move<T, bytes, MODEL_GET, false> get##_nbi{}; \
    MODEL_CALL PutSignal<T, bytes> put##_signal{}, put##_signal_nbi{};

#define MODEL_SIZED_MOVES(bits)                                              \
    MODEL_MOVES(aclshmem_put##bits, aclshmem_get##bits, void, bits / 8)      \
    MODEL_CALL MoveStrided<void, bits / 8, MODEL_PUT> aclshmem_iput##bits{}; \
    MODEL_CALL MoveStrided<void, bits / 8, MODEL_GET> aclshmem_iget##bits{};

#define MODEL_TYPED_MOVES(name, T)                                               \
    MODEL_MOVES(aclshmem_##name##_put, aclshmem_##name##_get, T, sizeof(T))      \
    MODEL_CALL MoveStrided<T, sizeof(T), MODEL_PUT> aclshmem_##name##_iput{};    \
    MODEL_CALL MoveStrided<T, sizeof(T), MODEL_GET> aclshmem_##name##_iget{};    \
    MODEL_CALL PutElement<T> aclshmem_##name##_p{}, shmem_##name##_p{};          \
    MODEL_CALL GetElement<T> aclshmem_##name##_g{}, shmem_##name##_g{};          \
    constexpr auto shmem_put_##name##_mem = aclshmem_##name##_put;               \
    constexpr auto shmem_get_##name##_mem = aclshmem_##name##_get;               \
    constexpr auto shmem_put_##name##_mem_nbi = aclshmem_##name##_put_nbi;       \
    constexpr auto shmem_get_##name##_mem_nbi = aclshmem_##name##_get_nbi;       \
    constexpr auto shmem_put_##name##_mem_signal = aclshmem_##name##_put_signal; \
    constexpr auto shmem_put_##name##_mem_signal_nbi = aclshmem_##name##_put_signal_nbi;

MODEL_MOVES(aclshmem_putmem, aclshmem_getmem, void, 1)
MODEL_CALL PutSignal<void, 1> aclshmemx_putmem_signal{}, aclshmemx_putmem_signal_nbi{};

MODEL_SIZED_MOVES(8)
MODEL_SIZED_MOVES(16)
MODEL_SIZED_MOVES(32)
MODEL_SIZED_MOVES(64)
MODEL_SIZED_MOVES(128)

MODEL_TYPED_MOVES(half, half)
MODEL_TYPED_MOVES(bfloat16, bfloat16_t)
MODEL_TYPED_MOVES(float, float)
MODEL_TYPED_MOVES(double, double)
MODEL_TYPED_MOVES(char, char)
MODEL_TYPED_MOVES(int8, int8_t)
MODEL_TYPED_MOVES(int16, int16_t)
MODEL_TYPED_MOVES(int32, int32_t)
MODEL_TYPED_MOVES(int64, int64_t)
MODEL_TYPED_MOVES(uint8, uint8_t)
MODEL_TYPED_MOVES(uint16, uint16_t)
MODEL_TYPED_MOVES(uint32, uint32_t)
MODEL_TYPED_MOVES(uint64, uint64_t)

#undef MODEL_TYPED_MOVES
#undef MODEL_SIZED_MOVES
#undef MODEL_MOVES
#undef MODEL_GET
#undef MODEL_PUT
#undef MODEL_CALL

#pragma GCC visibility push(default)
extern "C" {

int aclshmemx_set_mte_config(uint64_t offset, uint32_t ub_size, uint32_t sync_id);
int aclshmemx_set_udma_config(uint64_t offset, uint32_t ub_size, uint32_t sync_id);

MODEL_HOST_ONLY_BEGIN
void aclshmemx_putmem_on_stream(void* dst, void* src, size_t elem_size, int32_t pe,
                                aclrtStream stream);
void aclshmemx_getmem_on_stream(void* dst, void* src, size_t elem_size, int32_t pe,
                                aclrtStream stream);
void aclshmemx_quiet_on_stream(aclrtStream stream);
void aclshmemx_signal_op_on_stream(int32_t* sig_addr, int32_t signal, int sig_op, int pe,
                                   aclrtStream stream);
void aclshmemx_signal_wait_until_on_stream(int32_t* sig_addr, int cmp, int32_t cmp_val,
                                           aclrtStream stream);
MODEL_HOST_ONLY_END
}
#pragma GCC visibility pop
