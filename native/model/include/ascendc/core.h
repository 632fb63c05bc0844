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
MODEL_API int64_t system_cycle();
MODEL_API void set_ffts_address(uint64_t address);
// Ends the run, for a call that is declared only so that programs compile.
[[noreturn]] MODEL_API void lacks(const char* name);

template <class T>
constexpr bool kIsShortFloat = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;

template <class T>
MODEL_INLINE auto printable(T value) {
    if constexpr (kIsShortFloat<T>) {
        return static_cast<float>(value);
    } else {
        return value;
    }
}

}  // namespace shmemtest::model

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

MODEL_INLINE int64_t GetBlockIdx() { return shmemtest::model::core_place().block_index; }
MODEL_INLINE int64_t GetBlockNum() { return shmemtest::model::core_place().block_count; }
MODEL_INLINE int64_t GetSubBlockIdx() { return shmemtest::model::core_place().sub_block_index; }
MODEL_INLINE int64_t GetSubBlockNum() { return shmemtest::model::core_place().task_ratio; }
MODEL_INLINE int64_t GetTaskRatio() { return shmemtest::model::core_place().task_ratio; }
MODEL_INLINE int64_t GetTaskRation() { return GetTaskRatio(); }

[[noreturn]] MODEL_INLINE void Trap() { __builtin_trap(); }

MODEL_INLINE int64_t GetSystemCycle() { return shmemtest::model::system_cycle(); }
MODEL_INLINE void SetSyncBaseAddr(uint64_t config) { shmemtest::model::set_ffts_address(config); }

// Unlike the C library's, this one prints 16-bit floats. A plain call without them takes either.
template <class... Values>
MODEL_INLINE std::enable_if_t<(shmemtest::model::kIsShortFloat<Values> || ...), int> printf(
    const char* format, Values... values) {
    return std::printf(format, shmemtest::model::printable(values)...);
}
using std::printf;

template <class... Values>
MODEL_INLINE void PRINTF(const char* format, Values... values) {
    printf(format, values...);
}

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

using float16_t = half;
using float32_t = float;

// Checked, as in the vendor's own CPU builds. A failure is a crash on its line.
#define ASCENDC_ASSERT(condition, ...) ((condition) ? void() : AscendC::Trap())

#define ascendc_assert(condition, ...) ASCENDC_ASSERT(condition)

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

#define GM_ADDR __gm__ uint8_t*
