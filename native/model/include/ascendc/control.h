// A core's control state, and the 950's locks between pipes.
#pragma once

#include "ascendc/atomic.h"
#include "ascendc/mask.h"

namespace shmemtest::model {

MODEL_API void set_control_bits(int first, int last, int64_t value);
MODEL_API void reset_control_bits(int first, int last);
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
template <int8_t startBit, int8_t endBit>
MODEL_INLINE void ResetCtrlSpr() {
    shmemtest::model::reset_control_bits(startBit, endBit);
}

// Each value is the bit of CTRL that turns saturation off.
enum class SaturationMode : uint8_t { FLOAT = 48, CAST = 59 };

template <SaturationMode mode>
MODEL_INLINE void SetSaturationFlag(bool enableSat) {
    SetCtrlSpr<int8_t(mode), int8_t(mode)>(!enableSat);
}
template <SaturationMode mode>
MODEL_INLINE bool GetSaturationFlag() {
    return !GetCtrlSpr<int8_t(mode), int8_t(mode)>();
}

// The model has no cache of instructions, and filling one changes only speed.
MODEL_INLINE void ICachePreLoad(int64_t) {}

// The vendor's compiler drops these two as well, unless it is joining kernels into a SuperKernel.
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX>
MODEL_INLINE void SetNextTaskStart() {}
MODEL_INLINE void WaitPreTaskEnd() {}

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
