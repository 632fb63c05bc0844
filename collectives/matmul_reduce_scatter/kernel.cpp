// A matmul fused with ReduceScatter. Cube cores compute one tile of rows for every rank into a
// staging buffer. Vector cores put those to their ranks and sum them, while the next is computed.
#include "common/block_matmul.h"
#include "common/reducer.h"

using namespace collectives;
using shmemtest::DType;

// What parameters() in spec.py returns, in this order.
struct Plan {
    uint64_t m, n, k;
    uint64_t tileRows, cores;
    Blocking blocking;
};

constexpr uint8_t kBetweenCubeAndVector = 2;
constexpr uint64_t kStages = 2;
__aicore__ inline uint16_t ComputedFlag(uint64_t tile) { return tile % kStages; }
__aicore__ inline uint16_t ReleasedFlag(uint64_t tile) { return kStages + ComputedFlag(tile); }

// The window has a slot for each source rank, and then each stage has one for each target rank.
struct Window {
    __aicore__ inline Window(const Plan& plan, GM_ADDR window, int rankCount)
        : start(window),
          ranks(rankCount),
          tiles(CeilDiv(plan.m, plan.tileRows)),
          slotBytes(RoundUp(plan.tileRows * plan.n * sizeof(float), 512)) {}

    __aicore__ inline GM_ADDR Staged(uint64_t tile, int target) const {
        return start + ((1 + tile % kStages) * ranks + target) * slotBytes;
    }

    GM_ADDR start;
    int ranks;
    uint64_t tiles;
    uint64_t slotBytes;
};

__aicore__ inline uint64_t RowsOf(const Plan& plan, uint64_t tile) {
    return Smaller(plan.tileRows, plan.m - tile * plan.tileRows);
}

__aicore__ inline void SumTiles(AscendC::TPipe& pipe, const Team& team, const Plan& plan,
                                const Window& at, GM_ADDR output) {
    const int me = team.Me();
    Sender sender(pipe, team);
    Reducer<float, float> reducer(pipe, Reduction::kSum, team.handle);
    for (uint64_t tile = 0; tile < at.tiles; ++tile) {
        // The flag speaks for one cube core, and the barrier for all. It also says that every rank
        // has summed the last tile, so that its slots and its stage are free.
        AscendC::CrossCoreWaitFlag<kBetweenCubeAndVector>(ComputedFlag(tile));
        team.Barrier();
        if (tile > 0 && tile + 1 < at.tiles)
            AscendC::CrossCoreSetFlag<kBetweenCubeAndVector, PIPE_MTE3>(ReleasedFlag(tile - 1));

        const uint64_t bytes = RowsOf(plan, tile) * plan.n * sizeof(float);
        for (int peer = FirstPeer(); peer < at.ranks; peer = NextPeer(peer)) {
            if (peer == me) continue;
            sender.Put(at.start + me * at.slotBytes, at.Staged(tile, peer), bytes, peer);
            sender.Quiet(peer);
        }
        team.Barrier();

        GM_ADDR rows = output + tile * plan.tileRows * plan.n * sizeof(float);
        reducer.Reduce(rows, at.Staged(tile, me), at.start, at.slotBytes, bytes);
        AscendC::PipeBarrier<PIPE_ALL>();
    }
    // No peer may refill the window, in the next call, while it is being read.
    team.Barrier();
}

// The input holds A and then B, which starts on a multiple of 512 bytes.
template <typename T>
__aicore__ inline void MultiplyTiles(AscendC::TPipe& pipe, const Plan& plan, const Window& at,
                                     GM_ADDR input) {
    const uint64_t pitch = plan.k * sizeof(T);
    const Rows a = {input, input, pitch, 0};
    const Rows b = {input + RoundUp(at.ranks * plan.m * pitch, 512), input, pitch, 0};
    BlockMatmul<T, T> matmul(pipe, plan.blocking);
    TileDealer dealer;
    for (uint64_t tile = 0; tile < at.tiles; ++tile) {
        if (tile >= kStages)
            AscendC::CrossCoreWaitFlag<kBetweenCubeAndVector, PIPE_FIX>(ReleasedFlag(tile));
        const uint64_t rows = RowsOf(plan, tile);
        for (int target = 0; target < at.ranks; ++target) {
            const Rows block = a.From(target * plan.m + tile * plan.tileRows);
            for (uint64_t row = 0; row < rows; row += plan.blocking.m) {
                for (uint64_t column = 0; column < plan.n; column += plan.blocking.n) {
                    if (!dealer.NextIsMine()) continue;
                    matmul.Begin(Smaller(plan.blocking.m, rows - row),
                                 Smaller(plan.blocking.n, plan.n - column));
                    matmul.Add(block.From(row), b.From(column), plan.k);
                    matmul.Store(at.Staged(tile, target), row * plan.n + column, plan.n,
                                 DType::kFp32);
                }
            }
        }
        AscendC::CrossCoreSetFlag<kBetweenCubeAndVector, PIPE_FIX>(ComputedFlag(tile));
    }
    matmul.Finish();
}

extern "C" [[bisheng::core_ratio(1, 1)]] __global__ __aicore__ void matmul_reduce_scatter(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, Plan plan, int32_t dtype) {
    const Window at(plan, window, team.Size());
    AscendC::TPipe pipe;
    if ASCEND_IS_AIV {
        SumTiles(pipe, team, plan, at, output);
    }
    if ASCEND_IS_AIC {
        util_set_ffts_config(team.fftsConfig);
        const auto type = static_cast<DType>(dtype);
        if (type == DType::kFp16) MultiplyTiles<half>(pipe, plan, at, input);
        if (type == DType::kBf16) MultiplyTiles<bfloat16_t>(pipe, plan, at, input);
    }
}

int shmemtest_launch(const shmemtest::Call* call) {
    if (call->parameter_count * sizeof(uint64_t) != sizeof(Plan)) return 1;
    const Plan plan = *reinterpret_cast<const Plan*>(call->parameters);
    matmul_reduce_scatter<<<plan.cores, nullptr, call->stream>>>(TeamOf(call), call->input,
                                                                 call->output, call->window, plan,
                                                                 static_cast<int32_t>(call->dtype));
    return 0;
}
