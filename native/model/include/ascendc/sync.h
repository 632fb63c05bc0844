// Ordering between pipes, and between cores.
#pragma once

#include "model/types.h"

namespace AscendC {

using TEventID = int8_t;

// Each value holds its source and destination pipe.
enum class HardEvent : uint8_t {
    MTE2_MTE1 = PIPE_MTE2 << 4 | PIPE_MTE1,
    MTE1_MTE2 = PIPE_MTE1 << 4 | PIPE_MTE2,
    MTE1_M = PIPE_MTE1 << 4 | PIPE_M,
    M_MTE1 = PIPE_M << 4 | PIPE_MTE1,
    MTE2_V = PIPE_MTE2 << 4 | PIPE_V,
    V_MTE2 = PIPE_V << 4 | PIPE_MTE2,
    MTE3_V = PIPE_MTE3 << 4 | PIPE_V,
    V_MTE3 = PIPE_V << 4 | PIPE_MTE3,
    M_V = PIPE_M << 4 | PIPE_V,
    V_M = PIPE_V << 4 | PIPE_M,
    V_V = PIPE_V << 4 | PIPE_V,
    MTE3_MTE1 = PIPE_MTE3 << 4 | PIPE_MTE1,
    MTE1_MTE3 = PIPE_MTE1 << 4 | PIPE_MTE3,
    MTE1_V = PIPE_MTE1 << 4 | PIPE_V,
    MTE2_M = PIPE_MTE2 << 4 | PIPE_M,
    M_MTE2 = PIPE_M << 4 | PIPE_MTE2,
    V_MTE1 = PIPE_V << 4 | PIPE_MTE1,
    M_FIX = PIPE_M << 4 | PIPE_FIX,
    FIX_M = PIPE_FIX << 4 | PIPE_M,
    MTE3_MTE2 = PIPE_MTE3 << 4 | PIPE_MTE2,
    MTE2_MTE3 = PIPE_MTE2 << 4 | PIPE_MTE3,
    S_V = PIPE_S << 4 | PIPE_V,
    V_S = PIPE_V << 4 | PIPE_S,
    S_MTE2 = PIPE_S << 4 | PIPE_MTE2,
    MTE2_S = PIPE_MTE2 << 4 | PIPE_S,
    S_MTE3 = PIPE_S << 4 | PIPE_MTE3,
    MTE3_S = PIPE_MTE3 << 4 | PIPE_S,
    MTE2_FIX = PIPE_MTE2 << 4 | PIPE_FIX,
    FIX_MTE2 = PIPE_FIX << 4 | PIPE_MTE2,
    FIX_S = PIPE_FIX << 4 | PIPE_S,
    M_S = PIPE_M << 4 | PIPE_S,
    FIX_MTE3 = PIPE_FIX << 4 | PIPE_MTE3,
    MTE1_FIX = PIPE_MTE1 << 4 | PIPE_FIX,
    FIX_MTE1 = PIPE_FIX << 4 | PIPE_MTE1,
    FIX_FIX = PIPE_FIX << 4 | PIPE_FIX,
};

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

}  // namespace AscendC

namespace shmemtest::model {

MODEL_API void set_flag(AscendC::HardEvent event, int32_t id);
MODEL_API void wait_flag(AscendC::HardEvent event, int32_t id);
MODEL_API void pipe_barrier(pipe_t pipe);
MODEL_API void data_sync_barrier();
MODEL_API void sync_all(bool vector_only);
MODEL_API void sync_pipes_of_all(pipe_t from, pipe_t to);
MODEL_API void cross_core_set(uint8_t mode, pipe_t pipe, uint16_t id);
MODEL_API void cross_core_wait(uint8_t mode, pipe_t pipe, uint16_t id);

}  // namespace shmemtest::model

namespace AscendC {

template <HardEvent event>
MODEL_INLINE void SetFlag(int32_t eventID) {
    shmemtest::model::set_flag(event, eventID);
}

template <HardEvent event>
MODEL_INLINE void WaitFlag(int32_t eventID) {
    shmemtest::model::wait_flag(event, eventID);
}

template <pipe_t pipe>
MODEL_INLINE void PipeBarrier() {
    static_assert(pipe != PIPE_S, "PIPE_S takes no barrier");
    shmemtest::model::pipe_barrier(pipe);
}

template <MemDsbT arg0>
MODEL_INLINE void DataSyncBarrier() {
    shmemtest::model::data_sync_barrier();
}

template <pipe_t src, pipe_t dst>
struct TQueSync {
    MODEL_INLINE void SetFlag(TEventID id) { AscendC::SetFlag<HardEvent(src << 4 | dst)>(id); }
    MODEL_INLINE void WaitFlag(TEventID id) { AscendC::WaitFlag<HardEvent(src << 4 | dst)>(id); }
};

template <bool isAIVOnly = true>
MODEL_INLINE void SyncAll() {
    shmemtest::model::sync_all(isAIVOnly);
}

template <uint8_t modeId, pipe_t pipe>
MODEL_INLINE void CrossCoreSetFlag(uint16_t flagId) {
    shmemtest::model::cross_core_set(modeId, pipe, flagId);
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
MODEL_INLINE void CrossCoreWaitFlag(uint16_t flagId) {
    shmemtest::model::cross_core_wait(modeId, pipe, flagId);
}

struct SyncAllConfig {
    pipe_t triggerPipe;
    pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly, const SyncAllConfig& config>
MODEL_INLINE void SyncAll() {
    if (!isAIVOnly) return SyncAll<false>();
    shmemtest::model::sync_pipes_of_all(config.triggerPipe, config.waitPipe);
}

}  // namespace AscendC
