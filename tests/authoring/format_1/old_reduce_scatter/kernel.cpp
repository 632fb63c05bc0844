// ReduceScatter: rank r's output is the reduction of block r of every rank's input.
#include "common/reducer.h"

using namespace collectives;

struct ReduceScatter {
    template <typename T, typename Wide>
    static __aicore__ inline void Run(uint64_t fftsConfig, GM_ADDR input, GM_ADDR output,
                                      GM_ADDR window, uint64_t windowBytes, uint64_t blockBytes,
                                      Reduction reduction) {
        const int me = aclshmem_my_pe();
        const int ranks = aclshmem_n_pes();
        const uint64_t slotBytes = windowBytes / ranks;
        AscendC::TPipe pipe;
        Sender sender(pipe, fftsConfig);
        Reducer<T, Wide> reducer(pipe, reduction);

        for (uint64_t done = 0; done < blockBytes; done += slotBytes) {
            const uint64_t bytes = Smaller(slotBytes, blockBytes - done);
            for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
                if (peer == me) continue;
                sender.Put(window + me * slotBytes, input + peer * blockBytes + done, bytes, peer);
                sender.Quiet(peer);
            }
            aclshmemx_barrier_all_vec();

            reducer.Reduce(output + done, input + me * blockBytes + done, window, slotBytes, bytes);
            // No peer may refill the window, in the next round or call, while it is being read.
            AscendC::PipeBarrier<PIPE_ALL>();
            aclshmemx_barrier_all_vec();
        }
    }
};

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void reduce_scatter(
    uint64_t fftsConfig, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t blockBytes, int32_t dtype, int32_t reduction) {
    RunForType<ReduceScatter>(static_cast<shmemtest::DType>(dtype), fftsConfig, input, output,
                              window, windowBytes, blockBytes, static_cast<Reduction>(reduction));
}

int shmemtest_launch(const shmemtest::Call* call) {
    reduce_scatter<<<call->cores, nullptr, call->stream>>>(
        util_get_ffts_config(), call->input, call->output, call->window, call->window_bytes,
        call->count * call->element_bytes, static_cast<int32_t>(call->dtype),
        static_cast<int32_t>(call->reduction));
    return 0;
}
