// A core's control state, and the 950's locks between pipes.
#pragma once

#include "ascendc/atomic.h"
#include "ascendc/mask.h"

namespace shmemtest::model {

MODEL_API void set_control_bits(int first, int last, int64_t value);
MODEL_API int64_t control_bits(int first, int last);

MODEL_API void lock_mutex(pipe_t pipe, int id);
MODEL_API void unlock_mutex(pipe_t pipe, int id);
MODEL_API int allocate_mutex();
MODEL_API void release_mutex(int id);

}  // namespace shmemtest::model

namespace AscendC {

MODEL_INLINE void InitSocState() {
    SetAtomicNone();
    SetMaskNorm();
    ResetMask();
}

template <int8_t startBit, int8_t endBit>
MODEL_INLINE void SetCtrlSpr(int64_t value) {
    shmemtest::model::set_control_bits(startBit, endBit, value);
}
template <int8_t startBit, int8_t endBit>
MODEL_INLINE int64_t GetCtrlSpr() {
    return shmemtest::model::control_bits(startBit, endBit);
}

// The model has no cache of instructions, and filling one changes only speed.
MODEL_INLINE void ICachePreLoad(int64_t) {}

using MutexID = uint8_t;

struct Mutex {
    template <pipe_t pipe>
    static MODEL_INLINE void Lock(MutexID id) {
        shmemtest::model::lock_mutex(pipe, id);
    }
    template <pipe_t pipe>
    static MODEL_INLINE void Unlock(MutexID id) {
        shmemtest::model::unlock_mutex(pipe, id);
    }
};

MODEL_INLINE MutexID AllocMutexID() { return shmemtest::model::allocate_mutex(); }
MODEL_INLINE void ReleaseMutexID(MutexID id) { shmemtest::model::release_mutex(id); }

}  // namespace AscendC
