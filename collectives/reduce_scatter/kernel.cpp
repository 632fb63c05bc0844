// ReduceScatter: rank r's output is the reduction of block r of every rank's input.
#include "common/reducer.h"

using namespace collectives;

struct ReduceScatter {
    template <typename T, typename Wide>
    static __aicore__ inline void Run(Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window,
                                      uint64_t windowBytes, uint64_t blockBytes,
                                      Reduction reduction) {
        const int me = team.Me();
        const int ranks = team.Size();
        const uint64_t slotBytes = windowBytes / ranks;
        AscendC::TPipe pipe;
        Sender sender(pipe, team);
        Reducer<T, Wide> reducer(pipe, reduction, team.handle);

        for (uint64_t done = 0; done < blockBytes; done += slotBytes) {
            const uint64_t bytes = Smaller(slotBytes, blockBytes - done);
            for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
                if (peer == me) continue;
                sender.Put(window + me * slotBytes, input + peer * blockBytes + done, bytes, peer);
                sender.Quiet(peer);
            }
            team.Barrier();

            reducer.Reduce(output + done, input + me * blockBytes + done, window, slotBytes, bytes);
            // No peer may refill the window, in the next round or call, while it is being read.
            AscendC::PipeBarrier<PIPE_ALL>();
            team.Barrier();
        }
    }
};

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void reduce_scatter(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t blockBytes, int32_t dtype, int32_t reduction) {
    RunForType<ReduceScatter>(static_cast<shmemtest::DType>(dtype), team, input, output, window,
                              windowBytes, blockBytes, static_cast<Reduction>(reduction));
}

// With symmetric buffers, the terms are loaded straight from the peers' inputs.
struct ReduceScatterDirect {
    template <typename T, typename Wide>
    static __aicore__ inline void Run(Team team, GM_ADDR input, GM_ADDR output, uint64_t blockBytes,
                                      Reduction reduction) {
        util_set_ffts_config(team.fftsConfig);
        AscendC::TPipe pipe;
        Reducer<T, Wide> reducer(pipe, reduction, team.handle);

        team.Barrier();  // A peer's input may be read only once that peer has entered the call.
        reducer.ReduceSymmetric(output, input + team.Me() * blockBytes, blockBytes);
        // No peer may return, and then change its input, while that is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        team.Barrier();
    }
};

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void reduce_scatter_direct(
    Team team, GM_ADDR input, GM_ADDR output, uint64_t blockBytes, int32_t dtype,
    int32_t reduction) {
    RunForType<ReduceScatterDirect>(static_cast<shmemtest::DType>(dtype), team, input, output,
                                    blockBytes, static_cast<Reduction>(reduction));
}

int shmemtest_launch(const shmemtest::Call* call) {
    const uint64_t blockBytes = call->count * call->element_bytes;
    const auto dtype = static_cast<int32_t>(call->dtype);
    const auto reduction = static_cast<int32_t>(call->reduction);
    // In place, the result would overwrite the block that rank 0 has yet to read.
    if (call->symmetric && !call->in_place) {
        reduce_scatter_direct<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, blockBytes, dtype, reduction);
    } else {
        reduce_scatter<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, call->window, call->window_bytes, blockBytes,
            dtype, reduction);
    }
    return 0;
}
