// Bring-up's probe of one link: puts to, or gets from, one peer, waiting for each to complete.
#include "common/exchange.h"

using namespace collectives;

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void link_probe(
    uint64_t fftsConfig, GM_ADDR local, GM_ADDR remote, uint32_t bytes, int peer, int32_t isGet,
    int32_t repeats) {
    AscendC::TPipe pipe;
    Sender sender(pipe, fftsConfig);
    for (int repeat = 0; repeat < repeats; ++repeat) {
        if (isGet) {
            sender.Get(local, remote, bytes, peer);
        } else {
            sender.Put(remote, local, bytes, peer);
        }
        sender.Quiet(peer);
    }
}

extern "C" __attribute__((visibility("default"))) int shmemtest_probe(void* stream, uint8_t* local,
                                                                      uint8_t* remote,
                                                                      uint32_t bytes, int peer,
                                                                      int32_t isGet,
                                                                      int32_t repeats) {
    link_probe<<<1, nullptr, stream>>>(util_get_ffts_config(), local, remote, bytes, peer, isGet,
                                       repeats);
    return 0;
}
