// AllToAll fused with a matmul. Vector cores put tiles of A into a ring of buffers on each peer;
// cube cores multiply each tile, as it arrives, by the blocks of B.
#include "common/block_matmul.h"
#include "common/exchange.h"

using namespace collectives;
using shmemtest::DType;

// What parameters() in spec.py returns, in this order.
struct Plan {
    uint64_t m, n, k;
    uint64_t tileRows, buffers, cores;
    Blocking blocking;
    uint64_t bType, cType;
};

// Tiles take flag ids in rotation. Each id counts to 15, which is enough for 64 buffers.
constexpr uint16_t kFlagsEachWay = 5;
constexpr uint8_t kBetweenCubeAndVector = 2;
__aicore__ inline uint16_t ArrivedFlag(uint64_t tile) { return tile % kFlagsEachWay; }
__aicore__ inline uint16_t ReleasedFlag(uint64_t tile) { return kFlagsEachWay + ArrivedFlag(tile); }

// The input holds A, its scales, B and its scales. The window holds a slot of scales for each
// source rank, and then the ring, whose buffers have a slot for each source rank too.
class Addresses {
public:
    __aicore__ inline Addresses(const Plan& plan, uint64_t elementBytes, GM_ADDR input,
                                GM_ADDR window)
        : me(aclshmem_my_pe()),
          ranks(aclshmem_n_pes()),
          tiles(CeilDiv(plan.m, plan.tileRows)),
          rowBytes(plan.k * elementBytes),
          scaleRowBytes(elementBytes == 1 ? ScaleBytes(plan.k) : 0),
          plan_(plan),
          input_(input),
          window_(window) {}

    __aicore__ inline uint64_t RowsOf(uint64_t tile) const {
        return Smaller(plan_.tileRows, plan_.m - tile * plan_.tileRows);
    }
    // This rank's rows for `peer`.
    __aicore__ inline Rows Outgoing(int peer, uint64_t tile) const {
        return Matrix(input_, plan_.m).From(peer * plan_.m + tile * plan_.tileRows);
    }
    // Where the rows from `source` land, on any other rank.
    __aicore__ inline Rows Incoming(int source, uint64_t tile) const {
        const uint64_t scaleSlotBytes = Aligned(plan_.m * scaleRowBytes);
        const uint64_t slot = tile % plan_.buffers * ranks + source;
        return {window_ + ranks * scaleSlotBytes + slot * Aligned(plan_.tileRows * rowBytes),
                window_ + source * scaleSlotBytes + tile * plan_.tileRows * scaleRowBytes, rowBytes,
                scaleRowBytes};
    }
    __aicore__ inline Rows BlockOfB(int source) const {
        const uint64_t rowsOfA = ranks * plan_.m;
        GM_ADDR start = input_ + Aligned(rowsOfA * rowBytes) + Aligned(rowsOfA * scaleRowBytes);
        return Matrix(start, plan_.n).From(source * plan_.n);
    }

    const int me;
    const int ranks;
    const uint64_t tiles;
    const uint64_t rowBytes;
    const uint64_t scaleRowBytes;

private:
    static __aicore__ inline uint64_t Aligned(uint64_t bytes) { return RoundUp(bytes, 512); }
    __aicore__ inline Rows Matrix(GM_ADDR start, uint64_t rowsPerRank) const {
        return {start, start + Aligned(ranks * rowsPerRank * rowBytes), rowBytes, scaleRowBytes};
    }

    const Plan plan_;
    GM_ADDR input_;
    GM_ADDR window_;
};

__aicore__ inline void SendTiles(Sender& sender, const Plan& plan, const Addresses& at) {
    for (int peer = FirstPeer(); peer < at.ranks; peer = NextPeer(peer)) {
        if (peer == at.me) continue;
        // The first tile's quiet and barrier complete these too.
        sender.Put(at.Incoming(at.me, 0).scales, at.Outgoing(peer, 0).scales,
                   plan.m * at.scaleRowBytes, peer);
#ifdef SHMEMTEST_ENGINE_MTE
        sender.Quiet(peer);  // The next put needs the relay.
#endif
    }

    uint64_t released = 0;
    for (uint64_t tile = 0; tile < at.tiles; ++tile) {
        if (tile >= plan.buffers) {
            // The flag speaks for one cube core; the barrier, for all of them on every rank.
            AscendC::CrossCoreWaitFlag<kBetweenCubeAndVector>(ReleasedFlag(released++));
            aclshmemx_barrier_all_vec();
        }
        for (int peer = FirstPeer(); peer < at.ranks; peer = NextPeer(peer)) {
            if (peer == at.me) continue;
            sender.Put(at.Incoming(at.me, tile).data, at.Outgoing(peer, tile).data,
                       at.RowsOf(tile) * at.rowBytes, peer);
            sender.Quiet(peer);
        }
        aclshmemx_barrier_all_vec();
        AscendC::CrossCoreSetFlag<kBetweenCubeAndVector, PIPE_MTE3>(ArrivedFlag(tile));
    }

    // No peer may refill the window, in the next call, while it is being read.
    for (; released < at.tiles; ++released)
        AscendC::CrossCoreWaitFlag<kBetweenCubeAndVector>(ReleasedFlag(released));
    aclshmemx_barrier_all_vec();
}

template <typename A, typename B>
__aicore__ inline void MultiplyTiles(AscendC::TPipe& pipe, const Plan& plan, const Addresses& at,
                                     GM_ADDR output) {
    BlockMatmul<A, B> matmul(pipe, plan.blocking);
    TileDealer dealer;
    for (uint64_t tile = 0; tile < at.tiles; ++tile) {
        AscendC::CrossCoreWaitFlag<kBetweenCubeAndVector, PIPE_MTE2>(ArrivedFlag(tile));
        for (uint64_t row = 0; row < at.RowsOf(tile); row += plan.blocking.m) {
            for (uint64_t column = 0; column < plan.n; column += plan.blocking.n) {
                if (!dealer.NextIsMine()) continue;
                matmul.Begin(Smaller(plan.blocking.m, at.RowsOf(tile) - row),
                             Smaller(plan.blocking.n, plan.n - column));
                for (int source = 0; source < at.ranks; ++source) {
                    const Rows a =
                        source == at.me ? at.Outgoing(at.me, tile) : at.Incoming(source, tile);
                    matmul.Add(a.From(row), at.BlockOfB(source).From(column), plan.k);
                }
                matmul.Store(output, (tile * plan.tileRows + row) * plan.n + column, plan.n,
                             static_cast<DType>(plan.cType));
            }
        }
        // Only MTE2 reads the ring, so the buffer is free before the products are done.
        AscendC::CrossCoreSetFlag<kBetweenCubeAndVector, PIPE_MTE2>(ReleasedFlag(tile));
    }
    matmul.Finish();
}

extern "C" [[bisheng::core_ratio(1, 1)]] __global__ __aicore__ void my_matmul_kernel(
    uint64_t fftsConfig, GM_ADDR input, GM_ADDR output, GM_ADDR window, Plan plan, int32_t dtype,
    uint32_t elementBytes) {
    const Addresses at(plan, elementBytes, input, window);
    AscendC::TPipe pipe;
    if ASCEND_IS_AIV {
        Sender sender(pipe, fftsConfig);
        SendTiles(sender, plan, at);
    }
    if ASCEND_IS_AIC {
        util_set_ffts_config(fftsConfig);
        const auto aType = static_cast<DType>(dtype);
        if (aType == DType::kFp16) MultiplyTiles<half, half>(pipe, plan, at, output);
        if (aType == DType::kBf16) MultiplyTiles<bfloat16_t, bfloat16_t>(pipe, plan, at, output);
#if __NPU_ARCH__ == 3510
        using E4M3 = fp8_e4m3fn_t;
        using E5M2 = fp8_e5m2_t;
        const bool bIsE4M3 = static_cast<DType>(plan.bType) == DType::kFp8E4M3;
        if (aType == DType::kFp8E4M3 && bIsE4M3) MultiplyTiles<E4M3, E4M3>(pipe, plan, at, output);
        if (aType == DType::kFp8E4M3 && !bIsE4M3) MultiplyTiles<E4M3, E5M2>(pipe, plan, at, output);
        if (aType == DType::kFp8E5M2 && bIsE4M3) MultiplyTiles<E5M2, E4M3>(pipe, plan, at, output);
        if (aType == DType::kFp8E5M2 && !bIsE4M3) MultiplyTiles<E5M2, E5M2>(pipe, plan, at, output);
#endif
    }
}

int shmemtest_launch(const shmemtest::Call* call) {
    if (call->parameter_count * sizeof(uint64_t) != sizeof(Plan)) return 1;
    const Plan plan = *reinterpret_cast<const Plan*>(call->parameters);
    my_matmul_kernel<<<plan.cores, nullptr, call->stream>>>(
        util_get_ffts_config(), call->input, call->output, call->window, plan,
        static_cast<int32_t>(call->dtype), call->element_bytes);
    return 0;
}
