// Moving bytes between ranks, for kernels whose window has one slot per source rank.
#pragma once

#include "kernel_operator.h"
#include "shmem.h"
#include "shmemtest/operator.h"

namespace collectives {

__aicore__ inline uint64_t Smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

// Sends to other ranks, over the engine that the operator is built for.
class Sender {
public:
    // A 910B's cores need `fftsConfig` before any barrier.
    __aicore__ inline Sender([[maybe_unused]] AscendC::TPipe& pipe, uint64_t fftsConfig) {
        util_set_ffts_config(fftsConfig);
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
            aclshmemx_mte_put_nbi(to + sent, from + sent, Relay(), kRelayBytes, length, peer,
                                  kRelayEventId);
#else
            aclshmemx_udma_put_nbi<uint8_t, PIPE_S>(to + sent, from + sent,
                                                    (__ubuf__ uint8_t*)nullptr, length, peer);
#endif
        }
    }

    // Starts fetching at most 256 MiB from `from`, this rank's own symmetric address, on `peer`.
    __aicore__ inline void Get(GM_ADDR to, GM_ADDR from, uint32_t bytes, int peer) {
#ifdef SHMEMTEST_ENGINE_MTE
        aclshmemx_mte_get_nbi(to, from, Relay(), kRelayBytes, bytes, peer, kRelayEventId);
#else
        aclshmemx_udma_get_nbi<uint8_t, PIPE_S>(to, from, (__ubuf__ uint8_t*)nullptr, bytes, peer);
#endif
    }

    // Returns once the gets from and puts to `peer` have arrived. Tells the peer nothing.
    __aicore__ inline void Quiet([[maybe_unused]] int peer) {
#ifdef SHMEMTEST_ENGINE_MTE
        aclshmemx_mte_quiet();
#else
        aclshmemx_udma_quiet(peer);
#endif
    }

private:
    static constexpr uint64_t kMaxPutBytes = uint64_t{256} << 20;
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
