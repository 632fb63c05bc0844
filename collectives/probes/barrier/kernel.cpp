// Bring-up's probe of the barrier: passes a word round the ring, one barrier for each. A rank that
// is let through early reads a word that has not arrived.
#include "common/exchange.h"

using namespace collectives;

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void barrier_probe(
    uint64_t fftsConfig, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t words,
    uint32_t wordBytes) {
    const int next = (aclshmem_my_pe() + 1) % aclshmem_n_pes();
    const bool alone = aclshmem_n_pes() == 1;
    AscendC::TPipe pipe;
    Sender sender(pipe, fftsConfig);
    Copier copier(pipe);

    for (uint64_t at = 0; at < words * wordBytes; at += wordBytes) {
        if (AscendC::GetBlockIdx() == 0 && !alone) {
            sender.Put(window + at, input + at, wordBytes, next);
            sender.Quiet(next);
        }
        aclshmemx_barrier_all_vec();
        copier.Copy(output + at, (alone ? input : window) + at, wordBytes);
    }
    AscendC::PipeBarrier<PIPE_ALL>();
    aclshmemx_barrier_all_vec();
}

int shmemtest_launch(const shmemtest::Call* call) {
    barrier_probe<<<call->cores, nullptr, call->stream>>>(util_get_ffts_config(), call->input,
                                                          call->output, call->window, call->count,
                                                          call->element_bytes);
    return 0;
}
