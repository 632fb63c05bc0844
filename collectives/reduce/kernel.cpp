// Reduce: the root's output is the reduction of every rank's input.
#include "common/reducer.h"

using namespace collectives;

struct ReduceToRoot {
    template <typename T, typename Wide>
    static __aicore__ inline void Run(Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window,
                                      uint64_t windowBytes, uint64_t totalBytes, int32_t root,
                                      Reduction reduction) {
        const int me = team.Me();
        const uint64_t slotBytes = windowBytes / team.Size();
        AscendC::TPipe pipe;
        Sender sender(pipe, team);
        Reducer<T, Wide> reducer(pipe, reduction, team.handle);

        for (uint64_t done = 0; done < totalBytes; done += slotBytes) {
            const uint64_t bytes = Smaller(slotBytes, totalBytes - done);
            if (me != root && OwnsPeer(root)) {
                sender.Put(window + me * slotBytes, input + done, bytes, root);
                sender.Quiet(root);
            }
            team.Barrier();

            if (me == root) reducer.Reduce(output + done, input + done, window, slotBytes, bytes);
            // No peer may refill the window, in the next round or call, while it is being read.
            AscendC::PipeBarrier<PIPE_ALL>();
            team.Barrier();
        }
    }
};

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void reduce_to_root(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t totalBytes, int32_t root, int32_t dtype, int32_t reduction) {
    RunForType<ReduceToRoot>(static_cast<shmemtest::DType>(dtype), team, input, output, window,
                             windowBytes, totalBytes, root, static_cast<Reduction>(reduction));
}

// With symmetric buffers, the root loads the terms straight from the peers' inputs.
struct ReduceDirect {
    template <typename T, typename Wide>
    static __aicore__ inline void Run(Team team, GM_ADDR input, GM_ADDR output, uint64_t totalBytes,
                                      int32_t root, Reduction reduction) {
        util_set_ffts_config(team.fftsConfig);
        AscendC::TPipe pipe;
        Reducer<T, Wide> reducer(pipe, reduction, team.handle);

        team.Barrier();  // A peer's input may be read only once that peer has entered the call.
        if (team.Me() == root) reducer.ReduceSymmetric(output, input, totalBytes);
        // No peer may return, and then change its input, while that is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        team.Barrier();
    }
};

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void reduce_direct(
    Team team, GM_ADDR input, GM_ADDR output, uint64_t totalBytes, int32_t root, int32_t dtype,
    int32_t reduction) {
    RunForType<ReduceDirect>(static_cast<shmemtest::DType>(dtype), team, input, output, totalBytes,
                             root, static_cast<Reduction>(reduction));
}

int shmemtest_launch(const shmemtest::Call* call) {
    const uint64_t totalBytes = call->count * call->element_bytes;
    const auto dtype = static_cast<int32_t>(call->dtype);
    const auto reduction = static_cast<int32_t>(call->reduction);
    if (call->symmetric) {
        reduce_direct<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, totalBytes, RootOf(call), dtype, reduction);
    } else {
        reduce_to_root<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, call->window, call->window_bytes, totalBytes,
            RootOf(call), dtype, reduction);
    }
    return 0;
}
