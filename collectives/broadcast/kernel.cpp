// Broadcast: the root's input becomes every rank's output.
#include "common/exchange.h"

using namespace collectives;

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void broadcast(
    uint64_t fftsConfig, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t totalBytes, int32_t root) {
    const int me = aclshmem_my_pe();
    const int ranks = aclshmem_n_pes();
    AscendC::TPipe pipe;
    Sender sender(pipe, fftsConfig);
    Copier copier(pipe);

    for (uint64_t done = 0; done < totalBytes; done += windowBytes) {
        const uint64_t bytes = Smaller(windowBytes, totalBytes - done);
        for (int peer = FirstPeer(); me == root && peer < ranks; peer = NextPeer(peer)) {
            if (peer == me) continue;
            sender.Put(window, input + done, bytes, peer);
            sender.Quiet(peer);
        }
        aclshmemx_barrier_all_vec();

        copier.Copy(output + done, me == root ? input + done : window, bytes);
        // The root must not refill the window, in the next round or call, while it is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        aclshmemx_barrier_all_vec();
    }
}

int shmemtest_launch(const shmemtest::Call* call) {
    const auto root = static_cast<int32_t>(call->count % aclshmem_n_pes());  // As in spec.py.
    broadcast<<<call->cores, nullptr, call->stream>>>(
        util_get_ffts_config(), call->input, call->output, call->window, call->window_bytes,
        call->count * call->element_bytes, root);
    return 0;
}
