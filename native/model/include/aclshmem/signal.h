// Signals, and waiting for words to take a value.
#pragma once

#include "model/types.h"

enum aclshmem_signal_op_type_t { ACLSHMEM_SIGNAL_SET, ACLSHMEM_SIGNAL_ADD };

enum aclshmem_cmp_op_type_t {
    ACLSHMEM_CMP_EQ,
    ACLSHMEM_CMP_NE,
    ACLSHMEM_CMP_GT,
    ACLSHMEM_CMP_GE,
    ACLSHMEM_CMP_LT,
    ACLSHMEM_CMP_LE
};

extern "C" {
MODEL_API void aclshmemx_signal_op(__gm__ int32_t* sig_addr, int32_t signal, int sig_op, int pe);
MODEL_API int32_t aclshmem_signal_wait_until(__gm__ int32_t* sig_addr, int cmp, int32_t cmp_val);
}

namespace shmemtest::model {

enum class Quantifier : uint8_t { kAll, kAny, kSome };

struct Words {
    Element element;
    const void* first;
    size_t count;
    const int* status;  // If given, a word whose entry is not 0 is left out.
    int comparison;
    const void* wanted;
    bool wanted_per_word;
    size_t* indices = nullptr;
};

// Returns, by quantifier: whether all hold; the index of one, or SIZE_MAX; how many `indices`
// lists.
MODEL_API size_t examine_words(const Words& words, Quantifier quantifier, bool waits);

template <class T>
struct Wait {
    MODEL_INLINE void operator()(const __gm__ T* ivar, T cmp_value) const {
        examine_words(
            {element_of<T>(), (const T*)ivar, 1, nullptr, ACLSHMEM_CMP_NE, &cmp_value, false},
            Quantifier::kAll, true);
    }
};

template <class T, bool kWaits>
struct Word {
    MODEL_INLINE int operator()(const __gm__ T* ivar, int cmp, T cmp_value) const {
        return examine_words({element_of<T>(), (const T*)ivar, 1, nullptr, cmp, &cmp_value, false},
                             Quantifier::kAll, kWaits);
    }
};

// Wanted is one value, or a pointer to one for each word.
template <class T, class Wanted, Quantifier kQuantifier, bool kWaits>
struct WordSet {
    MODEL_INLINE size_t operator()(const __gm__ T* ivars, size_t nelems, __gm__ size_t* indices,
                                   const __gm__ int* status, int cmp, Wanted wanted) const {
        Words words{element_of<T>(), (const T*)ivars, nelems,          (const int*)status, cmp,
                    &wanted,         false,           (size_t*)indices};
        if constexpr (std::is_pointer_v<Wanted>) {
            words.wanted = (const T*)wanted;
            words.wanted_per_word = true;
        }
        return examine_words(words, kQuantifier, kWaits);
    }
    MODEL_INLINE size_t operator()(const __gm__ T* ivars, size_t nelems, const __gm__ int* status,
                                   int cmp, Wanted wanted) const {
        static_assert(kQuantifier != Quantifier::kSome, "this call needs room for its indices");
        return (*this)(ivars, nelems, nullptr, status, cmp, wanted);
    }
};

}  // namespace shmemtest::model

#define MODEL_WORD_SET(name, T, which, waits)                                                     \
    constexpr shmemtest::model::WordSet<T, T, shmemtest::model::Quantifier::which, waits> name{}; \
    constexpr shmemtest::model::WordSet<T, const __gm__ T*, shmemtest::model::Quantifier::which,  \
                                        waits>                                                    \
        name##_vector{};

#define MODEL_WORD_CALLS(name, T, waits)               \
    constexpr shmemtest::model::Word<T, waits> name{}; \
    MODEL_WORD_SET(name##_all, T, kAll, waits)         \
    MODEL_WORD_SET(name##_any, T, kAny, waits)         \
    MODEL_WORD_SET(name##_some, T, kSome, waits)

#define MODEL_WAITS(name, T)                                      \
    constexpr shmemtest::model::Wait<T> aclshmem_##name##_wait{}; \
    MODEL_WORD_CALLS(aclshmem_##name##_wait_until, T, true)       \
    MODEL_WORD_CALLS(aclshmem_##name##_test, T, false)

MODEL_WAITS(float, float)
MODEL_WAITS(char, char)
MODEL_WAITS(int8, int8_t)
MODEL_WAITS(int16, int16_t)
MODEL_WAITS(int32, int32_t)
MODEL_WAITS(int64, int64_t)
MODEL_WAITS(uint8, uint8_t)
MODEL_WAITS(uint16, uint16_t)
MODEL_WAITS(uint32, uint32_t)
MODEL_WAITS(uint64, uint64_t)

#undef MODEL_WAITS
#undef MODEL_WORD_CALLS
#undef MODEL_WORD_SET
