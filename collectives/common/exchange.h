// Moving bytes between ranks: into their windows, or into their symmetric outputs.
#pragma once

#include "kernel_operator.h"
#include "shmem.h"
#include "shmemtest/operator.h"

namespace collectives {

__aicore__ inline uint64_t Smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

// The ranks that run a call together, numbered from 0. The launch passes it to the kernel.
struct Team {
    __aicore__ inline int Me() const { return aclshmem_team_my_pe(handle); }
    __aicore__ inline int Size() const { return aclshmem_team_n_pes(handle); }
    __aicore__ inline int InTheWorld(int member) const {
        return aclshmem_team_translate_pe(handle, member, ACLSHMEM_TEAM_WORLD);
    }

    // Meets every vector core of the team. Completes no put, and waits for no pipe.
    __aicore__ inline void Barrier() const {
        aclshmemx_barrier_vec(handle);
        if (delayUs != 0) Idle();
    }

    // A late rank is still here when the others have moved on.
    __aicore__ inline void Idle() const {
#if __NPU_ARCH__ == 3510
        constexpr int64_t kCyclesPerUs = 1000;
#else
        constexpr int64_t kCyclesPerUs = 50;
#endif
        const int64_t end = AscendC::GetSystemCycle() + delayUs * kCyclesPerUs;
        while (AscendC::GetSystemCycle() < end) continue;
    }

    uint64_t fftsConfig;  // A 910B's cores need it before any barrier.
    aclshmem_team_t handle;
    uint32_t delayUs;
};

inline Team TeamOf(const shmemtest::Call* call) {
    return {util_get_ffts_config(), call->team, call->delay_us};
}

// The `root` axis. Without it the root follows from the count, so that a list of counts tries
// several.
inline int32_t RootOf(const shmemtest::Call* call) {
    return static_cast<int32_t>(
        call->Integer("root", call->count % aclshmem_team_n_pes(call->team)));
}

// Sends to other ranks of a team, over the engine that the operator is built for.
class Sender {
public:
    // For a kernel that always runs on all ranks.
    __aicore__ inline Sender(AscendC::TPipe& pipe, uint64_t fftsConfig)
        : Sender(pipe, Team{fftsConfig, ACLSHMEM_TEAM_WORLD, 0}) {}

    __aicore__ inline Sender([[maybe_unused]] AscendC::TPipe& pipe, const Team& team)
        : team_(team) {
        util_set_ffts_config(team.fftsConfig);
#ifdef SHMEMTEST_ENGINE_MTE
        pipe.InitBuffer(relay_, kRelayBytes);
#endif
    }

    // Starts sending to `to`, this rank's own symmetric address, on `peer`. Completes nothing: the
    // source must not change, and the peer must not read, until Quiet(peer).
    __aicore__ inline void Put(GM_ADDR to, GM_ADDR from, uint64_t bytes, int peer) {
        for (uint64_t sent = 0; sent < bytes; sent += kMaxPutBytes) {
            const auto length = static_cast<uint32_t>(Smaller(kMaxPutBytes, bytes - sent));
#ifdef SHMEMTEST_ENGINE_MTE
            if (sent > 0) AscendC::PipeBarrier<PIPE_ALL>();  // The relay is still being read.
            aclshmemx_mte_put_nbi(to + sent, from + sent, Relay(), kRelayBytes, length, Pe(peer),
                                  kRelayEventId);
#else
            aclshmemx_udma_put_nbi<uint8_t, PIPE_S>(to + sent, from + sent,
                                                    (__ubuf__ uint8_t*)nullptr, length, Pe(peer));
#endif
        }
    }

    // Starts fetching at most 256 MiB from `from`, this rank's own symmetric address, on `peer`.
    __aicore__ inline void Get(GM_ADDR to, GM_ADDR from, uint32_t bytes, int peer) {
#ifdef SHMEMTEST_ENGINE_MTE
        aclshmemx_mte_get_nbi(to, from, Relay(), kRelayBytes, bytes, Pe(peer), kRelayEventId);
#else
        aclshmemx_udma_get_nbi<uint8_t, PIPE_S>(to, from, (__ubuf__ uint8_t*)nullptr, bytes,
                                                Pe(peer));
#endif
    }

    // Returns once the gets from and puts to `member` have arrived. Tells that rank nothing.
    __aicore__ inline void Quiet([[maybe_unused]] int member) {
#ifdef SHMEMTEST_ENGINE_MTE
        aclshmemx_mte_quiet();
#else
        const int peer = Pe(member);
        aclshmemx_udma_quiet(peer);
#endif
    }

private:
    // A world rank is passed on as it is, so that a bad one is reported as the kernel gave it.
    __aicore__ inline int Pe(int peer) const {
        return team_.handle == ACLSHMEM_TEAM_WORLD ? peer : team_.InTheWorld(peer);
    }

    static constexpr uint64_t kMaxPutBytes = uint64_t{256} << 20;
    const Team team_;
#ifdef SHMEMTEST_ENGINE_MTE
    __aicore__ inline __ubuf__ uint8_t* Relay() {
        return (__ubuf__ uint8_t*)relay_.Get<uint8_t>().GetPhyAddr();
    }

    static constexpr uint32_t kRelayBytes = 16 << 10;
    static constexpr uint32_t kRelayEventId = 5;  // Queues take theirs from 0 upwards.
    AscendC::TBuf<AscendC::TPosition::VECCALC> relay_;
#endif
};

// A peer's UDMA queue has no lock, so each peer has one owner: core (peer mod cores).
__aicore__ inline int FirstPeer() { return static_cast<int>(AscendC::GetBlockIdx()); }
__aicore__ inline int NextPeer(int peer) { return peer + static_cast<int>(AscendC::GetBlockNum()); }
__aicore__ inline bool OwnsPeer(int peer) {
    return peer % static_cast<int>(AscendC::GetBlockNum()) == FirstPeer();
}

// Deals tiles of work to the cores in rotation. Every core must ask about every tile.
class TileDealer {
public:
    __aicore__ inline bool NextIsMine() {
        const bool mine = untilMine_ == 0;
        untilMine_ = (mine ? AscendC::GetBlockNum() : untilMine_) - 1;
        return mine;
    }

private:
    int64_t untilMine_ = AscendC::GetBlockIdx();
};

template <typename T>
__aicore__ inline void LoadTile(const AscendC::LocalTensor<T>& tile, GM_ADDR from, uint32_t bytes) {
    AscendC::GlobalTensor<T> source;
    source.SetGlobalBuffer((__gm__ T*)from);
    AscendC::DataCopyPad(tile, source, AscendC::DataCopyExtParams{1, bytes, 0, 0, 0},
                         AscendC::DataCopyPadExtParams<T>{});
}

template <typename T>
__aicore__ inline void StoreTile(GM_ADDR to, const AscendC::LocalTensor<T>& tile, uint32_t bytes) {
    AscendC::GlobalTensor<T> target;
    target.SetGlobalBuffer((__gm__ T*)to);
    AscendC::DataCopyPad(target, tile, AscendC::DataCopyExtParams{1, bytes, 0, 0, 0});
}

// Copies within a rank through UB, all cores sharing the work. The last tiles may still be in
// flight on return.
class Copier {
public:
    __aicore__ inline explicit Copier(AscendC::TPipe& pipe) {
        pipe.InitBuffer(queue_, 2, kTileBytes);
    }

    __aicore__ inline void Copy(GM_ADDR to, GM_ADDR from, uint64_t bytes) {
        for (uint64_t done = 0; done < bytes; done += kTileBytes) {
            if (!dealer_.NextIsMine()) continue;
            const auto length = static_cast<uint32_t>(Smaller(kTileBytes, bytes - done));
            AscendC::LocalTensor<uint8_t> tile = queue_.AllocTensor<uint8_t>();
            LoadTile(tile, from + done, length);
            queue_.EnQue(tile);
            tile = queue_.DeQue<uint8_t>();
            StoreTile(to + done, tile, length);
            queue_.FreeTensor(tile);
        }
    }

private:
    static constexpr uint32_t kTileBytes = 32 << 10;

    AscendC::TQueBind<AscendC::TPosition::VECIN, AscendC::TPosition::VECOUT, 1> queue_;
    TileDealer dealer_;
};

}  // namespace collectives
