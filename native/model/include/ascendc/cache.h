// Getting past the scalar cache.
#pragma once

#include "ascendc/tensor.h"

namespace shmemtest::model {

// Records an access that neither fills nor dirties the cache, and returns where to make it.
MODEL_API void* uncached_element(const void* address, uint32_t bytes, bool store);
MODEL_API void announce_uncached_store(const void* address);

}  // namespace shmemtest::model

namespace AscendC {

template <class T>
MODEL_INLINE T ReadGmByPassDCache(__gm__ T* addr) {
    using namespace shmemtest::model;
    return load_element<T>(uncached_element((void*)addr, sizeof(T), false));
}

template <class T>
MODEL_INLINE void WriteGmByPassDCache(__gm__ T* addr, T value) {
    using namespace shmemtest::model;
    copy_unobserved(uncached_element((void*)addr, sizeof(T), true), &value, sizeof(T));
    announce_uncached_store((void*)addr);
}

}  // namespace AscendC
