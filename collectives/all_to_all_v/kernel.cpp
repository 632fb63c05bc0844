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
extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void all_to_all_v(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes, Blocks sent,
    Blocks received, uint64_t largestBytes) {
    const int me = team.Me();
    const int ranks = team.Size();
    const uint64_t slotBytes = windowBytes / ranks;
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    for (uint64_t done = 0; done < largestBytes; done += slotBytes) {
        for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
            const uint64_t bytes = Piece(sent, peer, done, slotBytes);
            if (peer == me || bytes == 0) continue;
            sender.Put(window + me * slotBytes, input + sent.start[peer] + done, bytes, peer);
            sender.Quiet(peer);
        }
        team.Barrier();

        for (int source = 0; source < ranks; ++source) {
            GM_ADDR block =
                source == me ? input + sent.start[me] + done : window + source * slotBytes;
            copier.Copy(output + received.start[source] + done, block,
                        Piece(received, source, done, slotBytes));
        }
        // No peer may refill the window, in the next round or call, while it is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        team.Barrier();
    }
}

// With symmetric buffers, the block for peer p goes straight to `landing.start[p]` of its output.
extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void all_to_all_v_direct(
    Team team, GM_ADDR input, GM_ADDR output, Blocks sent, Blocks landing) {
    const int me = team.Me();
    const int ranks = team.Size();
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    copier.Copy(output + landing.start[me], input + sent.start[me],
                sent.start[me + 1] - sent.start[me]);
    team.Barrier();  // A peer's output may be written only once that peer has entered the call.
    for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
        const uint64_t bytes = sent.start[peer + 1] - sent.start[peer];
        if (peer == me || bytes == 0) continue;
        sender.Put(output + landing.start[peer], input + sent.start[peer], bytes, peer);
        sender.Quiet(peer);
    }
    team.Barrier();  // Every block has arrived.
}

// parameters() in spec.py gives the bytes of the largest block, and then of each block by source
// and target.
int shmemtest_launch(const shmemtest::Call* call) {
    const int me = aclshmem_team_my_pe(call->team);
    const int ranks = aclshmem_team_n_pes(call->team);
    if (ranks > kMaxRanks || call->parameter_count != 1u + ranks * ranks) return 1;
    const uint64_t* bytes = call->parameters + 1;
    Blocks sent = {};
    Blocks received = {};
    Blocks landing = {};
    for (int peer = 0; peer < ranks; ++peer) {
        sent.start[peer + 1] = sent.start[peer] + bytes[me * ranks + peer];
        received.start[peer + 1] = received.start[peer] + bytes[peer * ranks + me];
        for (int source = 0; source < me; ++source)
            landing.start[peer] += bytes[source * ranks + peer];
    }
    if (call->symmetric) {
        all_to_all_v_direct<<<call->cores, nullptr, call->stream>>>(TeamOf(call), call->input,
                                                                    call->output, sent, landing);
    } else {
        all_to_all_v<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, call->window, call->window_bytes, sent,
            received, call->parameters[0]);
    }
    return 0;
}
