// Synchronisation between vector cores through flags in a workspace that the caller has zeroed.
// The checker judges these loops as it would the caller's own.
#pragma once

#include "ascendc/atomic.h"
#include "ascendc/copy.h"
#include "ascendc/pool.h"
#include "ascendc/sizes.h"
#include "ascendc/vector.h"

namespace shmemtest::model {

// A flag is the first word of its 32-byte block.
constexpr uint32_t kFlagWords = 8;

template <class Word>
MODEL_INLINE void load_flags(const AscendC::LocalTensor<Word>& ub,
                             const AscendC::GlobalTensor<Word>& flags, uint32_t count) {
    AscendC::DataCopy(ub, flags, count * kFlagWords);
    model::pipe_barrier(PIPE_ALL);
}

template <class Word>
MODEL_INLINE void await_flag(const AscendC::GlobalTensor<Word>& flag,
                             const AscendC::LocalTensor<Word>& ub, int32_t value) {
    model::pipe_barrier(PIPE_ALL);
    do {
        load_flags(ub, flag, 1);
    } while (ub.GetValue(0) != value);
}

template <class Word>
MODEL_INLINE void store_flag(const AscendC::GlobalTensor<Word>& flag,
                             const AscendC::LocalTensor<Word>& ub, int32_t value) {
    model::pipe_barrier(PIPE_ALL);
    for (uint32_t word = 0; word < kFlagWords; ++word) ub.SetValue(word, word == 0 ? value : 0);
    model::pipe_barrier(PIPE_ALL);
    AscendC::DataCopy(flag, ub, kFlagWords);
    model::pipe_barrier(PIPE_ALL);
}

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_WORKSPACE const GlobalTensor<Word>&gmWorkspace, const LocalTensor<Word>&ubWorkspace
// Each block has a flag for each event. IBSet raises it once it is down, and IBWait lowers it.
#define MODEL_TOGGLE(Name, from)                                                      \
    template <bool isAIVOnly = true, class Word>                                      \
    MODEL_INLINE void Name(MODEL_WORKSPACE, int32_t blockIdx, int32_t eventID) {      \
        if ASCEND_IS_AIC                                                              \
            return;                                                                   \
        const int64_t cores = GetBlockNum() * (isAIVOnly ? 1 : 2);                    \
        const auto flag =                                                             \
            gmWorkspace[(cores * eventID + blockIdx) * shmemtest::model::kFlagWords]; \
        shmemtest::model::await_flag(flag, ubWorkspace, from);                        \
        shmemtest::model::store_flag(flag, ubWorkspace, !from);                       \
    }
MODEL_TOGGLE(IBSet, 0)
MODEL_TOGGLE(IBWait, 1)
#undef MODEL_TOGGLE

// Each core's flag counts its arrivals.
template <bool isAIVOnly = true, class Word>
MODEL_INLINE void SyncAll(MODEL_WORKSPACE, int32_t usedCores = 0) {
    using namespace shmemtest::model;
    if ASCEND_IS_AIC
        return;
    const int32_t cores = usedCores ? usedCores : GetBlockNum() * (isAIVOnly ? 1 : GetTaskRatio());
    const int32_t self = GetBlockIdx() / (isAIVOnly ? GetTaskRatio() : 1);
    const auto own = gmWorkspace[self * kFlagWords];
    PipeBarrier<PIPE_ALL>();
    load_flags(ubWorkspace, own, 1);
    const int32_t round = ubWorkspace.GetValue(0) + 1;
    store_flag(own, ubWorkspace, round);
    for (int32_t core = 0; core < cores; ++core) {
        if (core == self) continue;
        do {
            load_flags(ubWorkspace[core * kFlagWords], gmWorkspace[core * kFlagWords], 1);
        } while (ubWorkspace.GetValue(core * kFlagWords) < round);
    }
}

// The blocks take turns. The first flag says whose turn it is.
template <class Word>
MODEL_INLINE void InitDetermineComputeWorkspace(MODEL_WORKSPACE) {
    if ASCEND_IS_AIC
        return;
    for (int64_t block = 0; GetBlockIdx() == 0 && block < GetBlockNum(); ++block)
        shmemtest::model::store_flag(gmWorkspace[block * shmemtest::model::kFlagWords], ubWorkspace,
                                     0);
    PipeBarrier<PIPE_ALL>();
}
template <class Word>
MODEL_INLINE void WaitPreBlock(MODEL_WORKSPACE) {
    if ASCEND_IS_AIV
        shmemtest::model::await_flag(gmWorkspace, ubWorkspace, GetBlockIdx());
}
template <class Word>
MODEL_INLINE void NotifyNextBlock(MODEL_WORKSPACE) {
    if ASCEND_IS_AIV
        shmemtest::model::store_flag(gmWorkspace, ubWorkspace, (GetBlockIdx() + 1) % GetBlockNum());
}
#undef MODEL_WORKSPACE

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

// Each member has two counters, of arrivals and of waits, to which the others add ones from UB.
template <PipeMode pipeMode>
class GroupBarrier {
public:
    MODEL_INLINE GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSizeIn, uint32_t waitSizeIn)
        : arrivers_(arriveSizeIn), waiters_(waitSizeIn) {
        if ASCEND_IS_AIC
            return;
        ASCENDC_ASSERT(arrivers_ > 0 && waiters_ > 0 && members() <= kMostMembers);
        counters_.SetGlobalBuffer((__gm__ int32_t*)groupWorkspace);
        for (uint32_t word = 0; word < members() * 8; ++word) ones().SetValue(word, word % 8 == 0);
    }
    MODEL_INLINE void Arrive(uint32_t arriveIndex) {
        if ASCEND_IS_AIC
            return;
        if (round_ > 0) await(kWaits, arriveIndex, round_ * waiters_);
        add_to_all(kArrivals);
        ++round_;
        has_arrived_ = true;
    }
    MODEL_INLINE void Wait(uint32_t waitIndex) {
        if ASCEND_IS_AIC
            return;
        round_ += !has_arrived_;
        has_arrived_ = false;
        await(kArrivals, waitIndex, round_ * arrivers_);
        add_to_all(kWaits);
    }
    MODEL_INLINE uint64_t GetWorkspaceLen() const {
        return members() * kMemberWords * sizeof(int32_t);
    }

private:
    static_assert(pipeMode == PipeMode::MTE3_MODE, "GroupBarrier has only MTE3_MODE");
    static constexpr uint32_t kMostMembers = 50, kMemberWords = 128, kArrivals = 0, kWaits = 16;

    MODEL_INLINE uint16_t members() const { return arrivers_ > waiters_ ? arrivers_ : waiters_; }
    MODEL_INLINE static LocalTensor<int32_t> ones() {
        return {TPosition::VECCALC, TOTAL_UB_SIZE - kMostMembers * 32, kMostMembers * 8};
    }
    MODEL_INLINE void await(uint32_t which, uint32_t member, int32_t count) const {
        const GlobalTensor<int32_t> counter = counters_[member * kMemberWords + which];
        do {
            DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(counter);
        } while (counter.GetValue(0) < count);
    }
    MODEL_INLINE void add_to_all(uint32_t which) const {
        shmemtest::model::order<HardEvent::S_MTE3>();
        PipeBarrier<PIPE_MTE3>();
        SetAtomicAdd<int32_t>();
        DataCopy(counters_[which], ones(), DataCopyParams(members(), 1, 0, kMemberWords / 8 - 1));
        SetAtomicNone();
    }

    GlobalTensor<int32_t> counters_;
    uint32_t arrivers_, waiters_, round_ = 0;
    bool has_arrived_ = false;
};

// Fills global memory, through the UB behind the TPipe's buffers.
template <class T, uint32_t kMostBytes = MAX_REPEAT_TIMES * ONE_BLK_SIZE>
MODEL_INLINE void InitOutput(GlobalTensor<T> gmWorkspaceAddr, uint64_t size, T value = 0) {
    if ASCEND_IS_AIC
        return;
    LocalTensor<T> tile;
    PopStackBuffer<T, TPosition::LCM>(tile);
    constexpr uint32_t kMost = kMostBytes / sizeof(T);
    const uint32_t length = tile.GetSize() < kMost ? tile.GetSize() : kMost;
    ASCENDC_ASSERT(length > 0);
    Duplicate(tile, value, length);
    shmemtest::model::order<HardEvent::V_MTE3>();
    for (uint64_t done = 0; done < size; done += length) {
        const uint32_t bytes = (size - done < length ? size - done : length) * sizeof(T);
        DataCopyPad(gmWorkspaceAddr[done], tile, DataCopyExtParams(1, bytes, 0, 0, 0));
    }
}

template <class T>
MODEL_INLINE void InitGlobalMemory(GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, T value) {
    InitOutput<T, MAX_REPEAT_TIMES * ONE_REPEAT_BYTE_SIZE>(gmWorkspaceAddr, size, value);
    if ASCEND_IS_AIV
        PipeBarrier<PIPE_MTE3>();
}
template <class T>
MODEL_INLINE void Fill(GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, T value) {
    InitGlobalMemory(gmWorkspaceAddr, size, value);
}

}  // namespace AscendC
