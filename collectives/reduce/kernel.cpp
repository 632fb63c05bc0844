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

int shmemtest_launch(const shmemtest::Call* call) {
    reduce_to_root<<<call->cores, nullptr, call->stream>>>(
        TeamOf(call), call->input, call->output, call->window, call->window_bytes,
        call->count * call->element_bytes, RootOf(call), static_cast<int32_t>(call->dtype),
        static_cast<int32_t>(call->reduction));
    return 0;
}
