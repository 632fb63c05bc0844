// Reduce in fp32. The axis `fault` plants one fault, so that all of them share one build.
#include "common/reducer.h"

using namespace collectives;

struct Faults {
    bool flushesSubnormals, hasSentinel, oneUlpOff, givesUp, meetsFirst;
};

constexpr uint32_t kSentinel = 0x4640E400;  // 12345.0f
constexpr int kTries = 8;

__aicore__ inline void Spoil(const Faults& faults, GM_ADDR output, uint32_t bytes) {
    const AscendC::LocalTensor<uint32_t> tile(AscendC::TPosition::VECIN, 160 << 10, 1024);
    LoadTile(tile, output, bytes);
    AscendC::PipeBarrier<PIPE_ALL>();
    for (uint32_t at = 0; at < bytes / sizeof(float); ++at) {
        const uint32_t bits = tile.GetValue(at);
        if (faults.flushesSubnormals && (bits & 0x7F800000) == 0) tile.SetValue(at, 0);
        if (faults.hasSentinel && bits == kSentinel) tile.SetValue(at, 1 << 30);
        if (faults.oneUlpOff && bits != 0) tile.SetValue(at, bits + 1);
    }
    AscendC::PipeBarrier<PIPE_ALL>();
    StoreTile(output, tile, bytes);
    AscendC::PipeBarrier<PIPE_ALL>();
}

__aicore__ inline bool HearsInTime(__gm__ int32_t* flag, int32_t epoch) {
    for (int tries = 0; tries < kTries; ++tries) {
        if (aclshmem_int32_test(flag, ACLSHMEM_CMP_EQ, epoch)) return true;
    }
    return false;
}

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void faulty_reduce(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t totalBytes, int32_t root, int32_t reduction, Faults faults, GM_ADDR flag,
    int32_t epoch) {
    const int me = team.Me();
    const uint64_t slotBytes = windowBytes / team.Size();
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Reducer<float, float> reducer(pipe, static_cast<Reduction>(reduction), team.handle);
    bool reduces = me == root;
    if (faults.givesUp && team.Size() == 2) {
        if (me == root) reduces = HearsInTime((__gm__ int32_t*)flag, epoch);
        if (me != root)
            aclshmemx_signal_op((__gm__ int32_t*)flag, epoch, ACLSHMEM_SIGNAL_SET, root);
    }

    for (uint64_t done = 0; done < totalBytes; done += slotBytes) {
        const uint64_t bytes = Smaller(slotBytes, totalBytes - done);
        if (faults.meetsFirst) team.Barrier();
        if (me != root && OwnsPeer(root)) {
            sender.Put(window + me * slotBytes, input + done, bytes, root);
            sender.Quiet(root);
        }
        team.Barrier();

        if (reduces) reducer.Reduce(output + done, input + done, window, slotBytes, bytes);
        AscendC::PipeBarrier<PIPE_ALL>();
        if (reduces && (faults.flushesSubnormals || faults.hasSentinel || faults.oneUlpOff))
            Spoil(faults, output + done, bytes);
        if (!faults.meetsFirst) team.Barrier();
    }
}

static uint8_t* Masked(uint8_t* pointer) {
    return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(pointer) & ~uintptr_t{511});
}

int shmemtest_launch(const shmemtest::Call* given) {
    const auto has = [given](const char* fault) {
        return __builtin_strcmp(given->Find("fault")->text, fault) == 0;
    };
    static auto* const flag = static_cast<uint8_t*>(aclshmem_calloc(512, 1));
    static int32_t epoch = 0;

    shmemtest::Call call = *given;
    const int32_t root =
        has("ignores-root") ? call.count % aclshmem_team_n_pes(call.team) : RootOf(&call);
    const bool isAverage = call.reduction == Reduction::kAvg;
    uint64_t bytes = call.count * sizeof(float);
    if (has("clears-output") && aclshmem_team_my_pe(call.team) == root &&
        aclrtMemsetAsync(call.output, bytes, 0, bytes, call.stream) != 0)
        return 1;
    if (has("masks-pointers")) call.input = Masked(call.input);
    if (has("averages-by-summing") && isAverage) call.reduction = Reduction::kSum;
    if (has("ignores-team")) call.team = ACLSHMEM_TEAM_WORLD;
    if (has("drops-odd-tail") && call.count > 900 && call.count % 2 == 1) bytes -= sizeof(float);
    const Faults faults = {has("flushes-subnormals"), has("has-a-sentinel"),
                           has("one-ulp-off") && isAverage, has("gives-up"), has("meets-first")};
    faulty_reduce<<<call.cores, nullptr, call.stream>>>(
        TeamOf(&call), call.input, call.output, call.window, call.window_bytes, bytes, root,
        static_cast<int32_t>(call.reduction), faults, flag, ++epoch);
    return 0;
}
