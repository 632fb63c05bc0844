// AllToAllV: as AllToAll, but each pair of ranks has a block of its own size, which may be empty.
// The blocks lie end to end, in rank order, in both the input and the output.
#include "common/exchange.h"

using namespace collectives;

constexpr int kMaxRanks = 64;

// Peer p's block runs from start[p] to start[p + 1], in bytes.
struct Blocks {
    uint64_t start[kMaxRanks + 1];
};

// What is left of a block after its first `done` bytes, up to a slot.
__aicore__ inline uint64_t Piece(const Blocks& blocks, int peer, uint64_t done, uint64_t slot) {
    const uint64_t bytes = blocks.start[peer + 1] - blocks.start[peer];
    return Smaller(slot, bytes - Smaller(bytes, done));
}

// `largestBytes` bounds every rank's blocks, so that all ranks run the same number of rounds.
extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void my_uneven_kernel(
    uint64_t fftsConfig, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    Blocks sent, Blocks received, uint64_t largestBytes) {
    const int me = aclshmem_my_pe();
    const int ranks = aclshmem_n_pes();
    const uint64_t slotBytes = windowBytes / ranks;
    AscendC::TPipe pipe;
    Sender sender(pipe, fftsConfig);
    Copier copier(pipe);

    for (uint64_t done = 0; done < largestBytes; done += slotBytes) {
        for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
            const uint64_t bytes = Piece(sent, peer, done, slotBytes);
            if (peer == me || bytes == 0) continue;
            sender.Put(window + me * slotBytes, input + sent.start[peer] + done, bytes, peer);
            sender.Quiet(peer);
        }
        aclshmemx_barrier_all_vec();

        for (int source = 0; source < ranks; ++source) {
            GM_ADDR block =
                source == me ? input + sent.start[me] + done : window + source * slotBytes;
            copier.Copy(output + received.start[source] + done, block,
                        Piece(received, source, done, slotBytes));
        }
        // No peer may refill the window, in the next round or call, while it is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        aclshmemx_barrier_all_vec();
    }
}

// The routing of spec.py: a block holds this many times `count` elements.
constexpr int kMaxWeight = 3;
static uint64_t Weight(int source, int target) {
    return (source + 1) * (target + 2) % (kMaxWeight + 1);
}

int shmemtest_launch(const shmemtest::Call* call) {
    const int me = aclshmem_my_pe();
    const int ranks = aclshmem_n_pes();
    if (ranks > kMaxRanks) return 1;
    const uint64_t unitBytes = call->count * call->element_bytes;
    Blocks sent = {};
    Blocks received = {};
    for (int peer = 0; peer < ranks; ++peer) {
        sent.start[peer + 1] = sent.start[peer] + Weight(me, peer) * unitBytes;
        received.start[peer + 1] = received.start[peer] + Weight(peer, me) * unitBytes;
    }
    my_uneven_kernel<<<call->cores, nullptr, call->stream>>>(
        util_get_ffts_config(), call->input, call->output, call->window, call->window_bytes, sent,
        received, kMaxWeight * unitBytes);
    return 0;
}
