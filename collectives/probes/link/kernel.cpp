// Bring-up's probes of links: transfers with one peer, and puts to many at once.
#include "common/exchange.h"

using namespace collectives;

constexpr int32_t kPut = 1;
constexpr int32_t kGet = 2;

// Over MTE a core does one transfer at a time, so the two directions need a core each. A peer's
// UDMA queue has one owner, and takes both.
#ifdef SHMEMTEST_ENGINE_MTE
constexpr uint32_t kCoresForBothWays = 2;
#else
constexpr uint32_t kCoresForBothWays = 1;
#endif

extern "C" [[bisheng::core_ratio(0, 1)]] __global__
__aicore__ void link_probe(uint64_t fftsConfig, GM_ADDR inbox, GM_ADDR outbox, GM_ADDR fetched,
                           uint32_t bytes, int peer, int32_t ways, int32_t repeats) {
    AscendC::TPipe pipe;
    Sender sender(pipe, fftsConfig);
    if (AscendC::GetBlockNum() > 1) ways = AscendC::GetBlockIdx() == 0 ? kGet : kPut;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        if (ways & kGet) sender.Get(fetched, outbox, bytes, peer);
        if (ways & kPut) sender.Put(inbox, outbox, bytes, peer);
        sender.Quiet(peer);
    }
}

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void all_links_probe(
    uint64_t fftsConfig, GM_ADDR share, GM_ADDR outbox, GM_ADDR peers, uint32_t bytes,
    int32_t peerCount) {
    AscendC::TPipe pipe;
    Sender sender(pipe, fftsConfig);
    for (int place = FirstPeer(); place < peerCount; place = NextPeer(place)) {
        const int peer = ((__gm__ int32_t*)peers)[place];
        sender.Put(share, outbox, bytes, peer);
        sender.Quiet(peer);
    }
}

#define PROBE_API extern "C" __attribute__((visibility("default")))

PROBE_API int shmemtest_probe(void* stream, uint8_t* inbox, uint8_t* outbox, uint8_t* fetched,
                              uint32_t bytes, int peer, int32_t ways, int32_t repeats) {
    const uint32_t cores = ways == (kPut | kGet) ? kCoresForBothWays : 1;
    link_probe<<<cores, nullptr, stream>>>(util_get_ffts_config(), inbox, outbox, fetched, bytes,
                                           peer, ways, repeats);
    return 0;
}

PROBE_API int shmemtest_probe_all(void* stream, uint8_t* share, uint8_t* outbox, uint8_t* peers,
                                  uint32_t bytes, int32_t peerCount, uint32_t cores) {
    all_links_probe<<<cores, nullptr, stream>>>(util_get_ffts_config(), share, outbox, peers, bytes,
                                                peerCount);
    return 0;
}
