// Atomics on another rank's memory.
#pragma once

#include "ascendc/atomic.h"

namespace shmemtest::model {

enum class Engine : uint8_t { kChosenByShmem, kMte, kUdma };

// Returns the value that was there, if `fetches`.
MODEL_API uint64_t remote_atomic(Engine engine, const void* address, const Atomic& atomic,
                                 bool fetches, int pe);

template <Engine kEngine, class Result, class T>
MODEL_INLINE Result remote_atomic(const __gm__ T* address, Update update, int pe,
                                  Exactly<T> operand = {}, Exactly<T> expected = {}) {
    static_assert(kEngine != Engine::kUdma || sizeof(T) >= 4,
                  "UDMA atomics take 32- and 64-bit types");
    const Atomic atomic = make_atomic(update, operand, expected);
    return static_cast<Result>(
        AtomicWord<T>{remote_atomic(kEngine, (void*)address, atomic, !std::is_void_v<Result>, pe)}
            .value);
}

}  // namespace shmemtest::model

// `Head` comes before each function. The typed calls are templates too, to be compiled only if
// used.
#define MODEL_ATOMIC(Head, Result, name, engine, update, parameters, ...)               \
    Head MODEL_INLINE Result name parameters {                                          \
        using namespace shmemtest::model;                                               \
        return remote_atomic<Engine::engine, Result>(static_cast<const __gm__ T*>(dst), \
                                                     Update::update, __VA_ARGS__);      \
    }
#define MODEL_WITH_VALUE(Head, V, Result, name, engine, update)                                 \
    MODEL_ATOMIC(Head, Result, name, engine, update, (__gm__ V * dst, V value, int32_t pe), pe, \
                 value)

#define MODEL_ADD(Head, V, stem, engine) MODEL_WITH_VALUE(Head, V, void, stem##add, engine, kAdd)

#define MODEL_SWAPS(Head, V, stem, engine)                    \
    MODEL_WITH_VALUE(Head, V, void, stem##set, engine, kSwap) \
    MODEL_WITH_VALUE(Head, V, V, stem##swap, engine, kSwap)

#define MODEL_COUNTERS(Head, V, stem, engine)                                                 \
    MODEL_ADD(Head, V, stem, engine)                                                          \
    MODEL_SWAPS(Head, V, stem, engine)                                                        \
    MODEL_WITH_VALUE(Head, V, V, stem##fetch_add, engine, kAdd)                               \
    MODEL_ATOMIC(Head, void, stem##inc, engine, kAdd, (__gm__ V * dst, int32_t pe), pe, 1)    \
    MODEL_ATOMIC(Head, V, stem##fetch_inc, engine, kAdd, (__gm__ V * dst, int32_t pe), pe, 1) \
    MODEL_ATOMIC(Head, V, stem##fetch, engine, kFetch, (const __gm__ V* dst, int32_t pe), pe) \
    MODEL_ATOMIC(Head, V, stem##compare_swap, engine, kCompareSwap,                           \
                 (__gm__ V * dst, V cond, V value, int32_t pe), pe, value, cond)

#define MODEL_LOGIC(Head, V, stem, engine)                      \
    MODEL_WITH_VALUE(Head, V, void, stem##and, engine, kAnd)    \
    MODEL_WITH_VALUE(Head, V, void, stem## or, engine, kOr)     \
    MODEL_WITH_VALUE(Head, V, void, stem## xor, engine, kXor)   \
    MODEL_WITH_VALUE(Head, V, V, stem##fetch_and, engine, kAnd) \
    MODEL_WITH_VALUE(Head, V, V, stem##fetch_or, engine, kOr)   \
    MODEL_WITH_VALUE(Head, V, V, stem##fetch_xor, engine, kXor)

MODEL_COUNTERS(template <class T>, T, aclshmemx_mte_atomic_, kMte)
MODEL_COUNTERS(template <class T>, T, aclshmemx_udma_atomic_, kUdma)
MODEL_LOGIC(template <class T>, T, aclshmemx_udma_atomic_, kUdma)

#define MODEL_TYPED(FAMILY, name, V) \
    FAMILY(template <class T = V>, V, aclshmem_##name##_atomic_, kChosenByShmem)
#define MODEL_INTEGER(name, V) \
    MODEL_TYPED(MODEL_COUNTERS, name, V) MODEL_TYPED(MODEL_LOGIC, name, V)
MODEL_INTEGER(int32, int32_t)
MODEL_INTEGER(int64, int64_t)
MODEL_INTEGER(uint32, uint32_t)
MODEL_INTEGER(uint64, uint64_t)
MODEL_TYPED(MODEL_ADD, int8, int8_t)
MODEL_TYPED(MODEL_ADD, int16, int16_t)
MODEL_TYPED(MODEL_ADD, half, half)
MODEL_TYPED(MODEL_ADD, bfloat16, bfloat16_t)
MODEL_TYPED(MODEL_ADD, float, float)
MODEL_TYPED(MODEL_SWAPS, float, float)

#undef MODEL_INTEGER
#undef MODEL_TYPED
#undef MODEL_LOGIC
#undef MODEL_COUNTERS
#undef MODEL_SWAPS
#undef MODEL_ADD
#undef MODEL_WITH_VALUE
#undef MODEL_ATOMIC
