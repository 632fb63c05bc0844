// The library's private device calls, which its examples and other libraries use all the same.
#pragma once

#include "aclshmem/library.h"
#include "aclshmem/signal.h"
#include "ascendc/copy.h"

namespace shmemtest::model {

MODEL_API void* library_state();
MODEL_API void barrier_of_vector_cores();
MODEL_API void mark_profile(int64_t frame, bool ends);

}  // namespace shmemtest::model

MODEL_INLINE void aclshmemi_barrier_core_soft() { shmemtest::model::barrier_of_vector_cores(); }
