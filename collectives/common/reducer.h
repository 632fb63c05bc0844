// Reducing one block from each rank through UB. Integer results must fit their type at each step.
#pragma once

#include <type_traits>

#include "common/exchange.h"

namespace collectives {

using shmemtest::Reduction;

// T is accumulated as Wide. Always goes in rank order, so equal inputs give equal bits.
template <typename T, typename Wide>
class Reducer {
public:
    __aicore__ inline Reducer(AscendC::TPipe& pipe, Reduction reduction,
                              aclshmem_team_t team = ACLSHMEM_TEAM_WORLD)
        : reduction_(reduction), team_(team) {
        pipe.InitBuffer(in_, 2, kTileElements * sizeof(T));
        pipe.InitBuffer(out_, 2, kTileElements * sizeof(T));
        if constexpr (kWidens) {
            pipe.InitBuffer(total_, kTileElements * sizeof(Wide));
            pipe.InitBuffer(term_, kTileElements * sizeof(Wide));
        }
    }

    // This rank's block is at `own`, and every other's in its slot of the window. All cores share
    // the work, and the last tiles may still be in flight on return.
    __aicore__ inline void Reduce(GM_ADDR to, GM_ADDR own, GM_ADDR window, uint64_t slotBytes,
                                  uint64_t bytes) {
        const int me = aclshmem_team_my_pe(team_);
        const int ranks = aclshmem_team_n_pes(team_);
        for (uint64_t done = 0; done < bytes; done += kTileElements * sizeof(T)) {
            if (!dealer_.NextIsMine()) continue;
            const auto length =
                static_cast<uint32_t>(Smaller(kTileElements * sizeof(T), bytes - done));
            AscendC::LocalTensor<T> result = out_.template AllocTensor<T>();
            for (int rank = 0; rank < ranks; ++rank) {
                AscendC::LocalTensor<T> term = in_.template AllocTensor<T>();
                LoadTile(term, (rank == me ? own : BlockOf(rank, own, window, slotBytes)) + done,
                         length);
                in_.EnQue(term);
                term = in_.template DeQue<T>();
                Accumulate(result, term, length / sizeof(T), rank == 0);
                in_.FreeTensor(term);
            }
            if (reduction_ == Reduction::kAvg) Divide(result, length / sizeof(T), ranks);
            if constexpr (kWidens) {
                AscendC::Cast(result, total_.template Get<Wide>(), AscendC::RoundMode::CAST_RINT,
                              length / sizeof(T));
                AscendC::PipeBarrier<PIPE_V>();  // A 910B's vector pipe does not order itself.
            }
            out_.EnQue(result);
            result = out_.template DeQue<T>();
            StoreTile(to + done, result, length);
            out_.FreeTensor(result);
        }
    }

    // The same, but every rank's block is at the symmetric address `blocks` on that rank. Whatever
    // the engine, MTE2 loads them, since UDMA cannot write to UB.
    __aicore__ inline void ReduceSymmetric(GM_ADDR to, GM_ADDR blocks, uint64_t bytes) {
        Reduce(to, blocks, nullptr, 0, bytes);
    }

private:
    static constexpr bool kWidens = !std::is_same<T, Wide>::value;
    static constexpr uint32_t kTileElements = (16 << 10) / sizeof(Wide);

    __aicore__ inline GM_ADDR BlockOf(int peer, GM_ADDR own, GM_ADDR window,
                                      uint64_t slotBytes) const {
        if (window != nullptr) return window + peer * slotBytes;
        return (GM_ADDR)aclshmem_ptr(own,
                                     aclshmem_team_translate_pe(team_, peer, ACLSHMEM_TEAM_WORLD));
    }

    __aicore__ inline void Accumulate(const AscendC::LocalTensor<T>& result,
                                      const AscendC::LocalTensor<T>& term, int32_t count,
                                      bool first) {
        if constexpr (kWidens) {
            const AscendC::LocalTensor<Wide> total = total_.template Get<Wide>();
            const AscendC::LocalTensor<Wide> wide = first ? total : term_.template Get<Wide>();
            AscendC::Cast(wide, term, AscendC::RoundMode::CAST_NONE, count);
            AscendC::PipeBarrier<PIPE_V>();  // For the 910B.
            if (!first) Combine(total, wide, count);
        } else if (first) {
            AscendC::Max(result, term, term, count);  // A copy that takes any count.
        } else {
            Combine(result, term, count);
        }
        AscendC::PipeBarrier<PIPE_V>();  // For the 910B.
    }

    // Only floats have an average.
    __aicore__ inline void Divide([[maybe_unused]] const AscendC::LocalTensor<T>& result,
                                  [[maybe_unused]] int32_t count, [[maybe_unused]] int32_t ranks) {
        if constexpr (std::is_same<T, float>::value) {
            AscendC::Muls(result, result, 1.0f / static_cast<float>(ranks), count);
        } else if constexpr (std::is_same<Wide, float>::value) {
            const AscendC::LocalTensor<float> total = total_.template Get<float>();
            AscendC::Muls(total, total, 1.0f / static_cast<float>(ranks), count);
            AscendC::PipeBarrier<PIPE_V>();  // For the 910B.
        }
    }

    __aicore__ inline void Combine(const AscendC::LocalTensor<Wide>& total,
                                   const AscendC::LocalTensor<Wide>& term, int32_t count) {
        if (reduction_ == Reduction::kSum || reduction_ == Reduction::kAvg) {
            AscendC::Add(total, total, term, count);
        } else if (reduction_ == Reduction::kProd) {
            AscendC::Mul(total, total, term, count);
        } else if (reduction_ == Reduction::kMin) {
            AscendC::Min(total, total, term, count);
        } else {
            AscendC::Max(total, total, term, count);
        }
    }

    Reduction reduction_;
    aclshmem_team_t team_;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> in_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> out_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> total_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> term_;
    TileDealer dealer_;
};

// Calls Kernel::Run<T, Wide>(arguments...) for the type. No chip multiplies int8, and half holds
// every int8 exactly.
template <typename Kernel, typename... Arguments>
__aicore__ inline void RunForType(shmemtest::DType dtype, Arguments... arguments) {
    using shmemtest::DType;
    if (dtype == DType::kFp32) Kernel::template Run<float, float>(arguments...);
    if (dtype == DType::kFp16) Kernel::template Run<half, float>(arguments...);
    if (dtype == DType::kBf16) Kernel::template Run<bfloat16_t, float>(arguments...);
    if (dtype == DType::kInt8) Kernel::template Run<int8_t, half>(arguments...);
    if (dtype == DType::kInt32) Kernel::template Run<int32_t, int32_t>(arguments...);
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
    if (dtype == DType::kInt64) Kernel::template Run<int64_t, int64_t>(arguments...);
#endif
}

}  // namespace collectives
