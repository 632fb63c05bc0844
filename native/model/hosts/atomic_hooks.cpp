// What the compiler puts in the place of each atomic operation of host code.
#include "model/types.h"
#include "simulation/layout.h"
#include "simulation/processes/host_threads.h"

namespace shmemtest::model {
namespace {

// Stands for every fence, since a fence names no variable.
constexpr uint64_t kFences = 1;

// The orders are numbered as in C++: relaxed, consume, acquire, release, both, sequential.
void release_if(int order, uint64_t object) {
    if (order >= __ATOMIC_RELEASE) release_to(object);
}

void acquire_if(int order, uint64_t object) {
    if (order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE) acquire_from(object);
}

template <class T, class Change>
T modify(volatile T* at, int order, Change change) {
    release_if(order, address_of(at));
    const T old = change();
    acquire_if(order, address_of(at));
    return old;
}

template <class T>
T compare_exchange(volatile T* at, T expected, T value, int order, int order_on_failure) {
    // An exchange that fails releases nothing.
    const T found = __atomic_load_n(at, __ATOMIC_SEQ_CST);
    if (found != expected) return acquire_if(order_on_failure, address_of(at)), found;
    return modify(at, order, [&] { return __sync_val_compare_and_swap(at, expected, value); });
}

}  // namespace

#define HOOK extern "C" MODEL_API
#define MODIFIES(bits, name, builtin)                                                   \
    HOOK uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t* at,       \
                                                     uint##bits##_t value, int order) { \
        return modify(at, order, [&] { return builtin(at, value, __ATOMIC_SEQ_CST); }); \
    }
#define HOOKS_OF_SIZE(bits)                                                                        \
    HOOK uint##bits##_t __tsan_atomic##bits##_load(const volatile uint##bits##_t* at, int order) { \
        const auto value = __atomic_load_n(at, __ATOMIC_SEQ_CST);                                  \
        acquire_if(order, address_of(at));                                                         \
        return value;                                                                              \
    }                                                                                              \
    HOOK void __tsan_atomic##bits##_store(volatile uint##bits##_t* at, uint##bits##_t value,       \
                                          int order) {                                             \
        release_if(order, address_of(at));                                                         \
        __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                             \
    }                                                                                              \
    HOOK uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                \
        volatile uint##bits##_t* at, uint##bits##_t expected, uint##bits##_t value, int order,     \
        int order_on_failure) {                                                                    \
        return compare_exchange(at, expected, value, order, order_on_failure);                     \
    }                                                                                              \
    MODIFIES(bits, exchange, __atomic_exchange_n)                                                  \
    MODIFIES(bits, fetch_add, __atomic_fetch_add)                                                  \
    MODIFIES(bits, fetch_sub, __atomic_fetch_sub)                                                  \
    MODIFIES(bits, fetch_and, __atomic_fetch_and)                                                  \
    MODIFIES(bits, fetch_or, __atomic_fetch_or)                                                    \
    MODIFIES(bits, fetch_xor, __atomic_fetch_xor)                                                  \
    MODIFIES(bits, fetch_nand, __atomic_fetch_nand)
HOOKS_OF_SIZE(8)
HOOKS_OF_SIZE(16)
HOOKS_OF_SIZE(32)
HOOKS_OF_SIZE(64)

HOOK void __tsan_atomic_thread_fence(int order) {
    release_if(order, kFences);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    acquire_if(order, kFences);
}

HOOK void __tsan_atomic_signal_fence(int) {}
HOOK void __tsan_init() {}

}  // namespace shmemtest::model
