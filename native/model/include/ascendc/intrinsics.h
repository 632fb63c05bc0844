// The compiler's own lower-case calls, which older kernels use in place of Ascend C's.
#pragma once

#include <cassert>

#include "ascendc/core.h"
#include "ascendc/sync.h"

// A program that gives hints for the L2 cache defines one of these. It changes only speed.
struct OpSystemRunCfg {
    uint64_t l2Cacheoffset;
};

// On a vector core of a mixed kernel this is the group, unlike GetBlockIdx().
MODEL_INLINE int64_t get_block_idx() { return AscendC::GetBlockIdx() / AscendC::GetTaskRatio(); }
MODEL_INLINE int64_t get_block_num() { return AscendC::GetBlockNum(); }
MODEL_INLINE int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
MODEL_INLINE int64_t get_subblockdim() { return AscendC::GetTaskRatio(); }

MODEL_INLINE void pipe_barrier(pipe_t pipe) { shmemtest::model::pipe_barrier(pipe); }

MODEL_INLINE void set_flag(pipe_t from, pipe_t to, int32_t id) {
    shmemtest::model::set_flag(AscendC::HardEvent(from << 4 | to), id);
}

MODEL_INLINE void wait_flag(pipe_t from, pipe_t to, int32_t id) {
    shmemtest::model::wait_flag(AscendC::HardEvent(from << 4 | to), id);
}

// The pack makes these give way to any min and max of the program's, or of the C++ library.
#ifdef __CCE__
template <class T, class U, class... None>
MODEL_INLINE constexpr std::common_type_t<T, U> min(T a, U b, None...) {
    return b < a ? b : a;
}
template <class T, class U, class... None>
MODEL_INLINE constexpr std::common_type_t<T, U> max(T a, U b, None...) {
    return a < b ? b : a;
}
#endif
