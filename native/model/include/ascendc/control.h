// A core's control state, and the 950's locks between pipes.
#pragma once

#include "ascendc/atomic.h"
#include "ascendc/core.h"
#include "ascendc/mask.h"

namespace shmemtest::model {

MODEL_API void set_control_bits(int first, int last, int64_t value);
MODEL_API void reset_control_bits(int first, int last);
MODEL_API int64_t control_bits(int first, int last);

// Sets the core's pointer to the system's workspace, unless `address` is 0. Returns that pointer.
MODEL_API uint64_t system_workspace(uint64_t address = 0);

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

// These change only speed, or tell a profiler.
template <int count = 1>
MODEL_INLINE void Nop() {}
MODEL_INLINE void MetricsProfStart() {}
MODEL_INLINE void MetricsProfStop() {}

constexpr uint64_t RESERVED_WORKSPACE = 16 << 20;

MODEL_INLINE GM_ADDR GetSysWorkSpacePtr() { return (GM_ADDR)shmemtest::model::system_workspace(); }
MODEL_INLINE void SetSysWorkspaceForce(GM_ADDR workspace) {
    shmemtest::model::system_workspace((uint64_t)workspace);
}
MODEL_INLINE void SetSysWorkspace(GM_ADDR workspace) {
    if (GetSysWorkSpacePtr() == nullptr) SetSysWorkspaceForce(workspace);
}
// Where no call has set the workspace, the vendor's framework would have, to the kernel's argument.
MODEL_INLINE GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
    SetSysWorkspace(workspace);
    return GetSysWorkSpacePtr() + RESERVED_WORKSPACE;
}

enum class EngineType : int32_t { AIC = AscendC::AIC, AIV = AscendC::AIV };

template <EngineType engine, auto funPtr, class... Args>
MODEL_INLINE void Async(Args... args) {
    if constexpr (g_coreType == static_cast<int32_t>(engine)) funPtr(args...);
}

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
