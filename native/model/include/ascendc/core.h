// Which core this is, and the small utilities of Ascend C.
#pragma once

#include <cstdio>

#include "model/types.h"

namespace shmemtest::model {

struct CorePlace {
    int64_t block_index;
    int64_t block_count;
    int64_t sub_block_index;
    int64_t task_ratio;
};

MODEL_API CorePlace core_place();

}  // namespace shmemtest::model

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;
constexpr uint16_t ONE_BLK_SIZE = 32;

MODEL_INLINE int64_t GetBlockIdx() { return shmemtest::model::core_place().block_index; }
MODEL_INLINE int64_t GetBlockNum() { return shmemtest::model::core_place().block_count; }
MODEL_INLINE int64_t GetSubBlockIdx() { return shmemtest::model::core_place().sub_block_index; }
MODEL_INLINE int64_t GetSubBlockNum() { return shmemtest::model::core_place().task_ratio; }
MODEL_INLINE int64_t GetTaskRatio() { return shmemtest::model::core_place().task_ratio; }
MODEL_INLINE int64_t GetTaskRation() { return GetTaskRatio(); }

[[noreturn]] MODEL_INLINE void Trap() { __builtin_trap(); }

using std::printf;

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};

}  // namespace AscendC

#if defined(__DAV_CUBE__)
constexpr int32_t g_coreType = AscendC::AIC;
#elif defined(__DAV_VEC__)
constexpr int32_t g_coreType = AscendC::AIV;
#else
constexpr int32_t g_coreType = AscendC::MIX;
#endif

#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)

#define GM_ADDR __gm__ uint8_t*
