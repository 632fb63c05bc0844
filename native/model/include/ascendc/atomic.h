// Atomics on global memory: by the scalar unit, and by copies out of UB.
#pragma once

#include "model/types.h"

namespace shmemtest::model {

enum class Update : uint8_t { kFetch, kAdd, kMax, kMin, kAnd, kOr, kXor, kSwap, kCompareSwap };

// Values lie in the first bytes of their words.
struct Atomic {
    Update update;
    Element element;
    uint64_t operand = 0;
    uint64_t expected = 0;
};

template <class T>
union AtomicWord {
    uint64_t bits;
    T value;
};

template <class T>
MODEL_INLINE Atomic make_atomic(Update update, T operand, T expected = {}) {
    AtomicWord<T> first{0}, second{0};
    first.value = operand;
    second.value = expected;
    return {update, element_of<T>(), first.bits, second.bits};
}

// Goes past the scalar cache. Returns the value that was there.
MODEL_API uint64_t scalar_atomic(const void* address, const Atomic& atomic);
MODEL_API void begin_atomic_copies(Update update, Element element);
MODEL_API void retype_atomic_copies(Element element);
MODEL_API void end_atomic_copies();

template <class T>
MODEL_INLINE T scalar_atomic(__gm__ T* address, Update update, T operand, T expected = {}) {
    static_assert(sizeof(T) >= 4, "scalar atomics take 32- and 64-bit types");
    return AtomicWord<T>{scalar_atomic((void*)address, make_atomic(update, operand, expected))}
        .value;
}

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_ATOMIC(Name)                                     \
    template <class T>                                         \
    MODEL_INLINE T Atomic##Name(__gm__ T* address, T value) {  \
        using namespace shmemtest::model;                      \
        return scalar_atomic(address, Update::k##Name, value); \
    }                                                          \
    template <class T>                                         \
    MODEL_INLINE void SetAtomic##Name() {                      \
        using namespace shmemtest::model;                      \
        begin_atomic_copies(Update::k##Name, element_of<T>()); \
    }
MODEL_ATOMIC(Add)
MODEL_ATOMIC(Max)
MODEL_ATOMIC(Min)
#undef MODEL_ATOMIC

template <class T>
MODEL_INLINE T AtomicExch(__gm__ T* address, T value) {
    return shmemtest::model::scalar_atomic(address, shmemtest::model::Update::kSwap, value);
}

template <class T>
MODEL_INLINE T AtomicCas(__gm__ T* address, T value1, T value2) {
    using namespace shmemtest::model;
    return scalar_atomic(address, Update::kCompareSwap, value2, value1);
}

template <class T>
MODEL_INLINE void SetAtomicType() {
    shmemtest::model::retype_atomic_copies(shmemtest::model::element_of<T>());
}

MODEL_INLINE void SetAtomicNone() { shmemtest::model::end_atomic_copies(); }
MODEL_INLINE void DisableDmaAtomic() { shmemtest::model::end_atomic_copies(); }

}  // namespace AscendC
