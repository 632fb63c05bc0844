// AllToAll: block p of rank r's input becomes block r of rank p's output.
#include "common/exchange.h"

using namespace collectives;

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void all_to_all(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t blockBytes) {
    const int me = team.Me();
    const int ranks = team.Size();
    const uint64_t slotBytes = windowBytes / ranks;
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    for (uint64_t done = 0; done < blockBytes; done += slotBytes) {
        const uint64_t bytes = Smaller(slotBytes, blockBytes - done);
        for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
            if (peer == me) continue;
            sender.Put(window + me * slotBytes, input + peer * blockBytes + done, bytes, peer);
            sender.Quiet(peer);
        }
        team.Barrier();

        for (int source = 0; source < ranks; ++source) {
            GM_ADDR block =
                source == me ? input + me * blockBytes + done : window + source * slotBytes;
            copier.Copy(output + source * blockBytes + done, block, bytes);
        }
        // No peer may refill the window, in the next round or call, while it is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        team.Barrier();
    }
}

// With symmetric buffers, each block goes straight into the peer's output.
extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void all_to_all_direct(
    Team team, GM_ADDR input, GM_ADDR output, uint64_t blockBytes) {
    const int me = team.Me();
    const int ranks = team.Size();
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    copier.Copy(output + me * blockBytes, input + me * blockBytes, blockBytes);
    team.Barrier();  // A peer's output may be written only once that peer has entered the call.
    for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
        if (peer == me) continue;
        sender.Put(output + me * blockBytes, input + peer * blockBytes, blockBytes, peer);
        sender.Quiet(peer);
    }
    team.Barrier();  // Every block has arrived.
}

int shmemtest_launch(const shmemtest::Call* call) {
    const uint64_t blockBytes = call->count * call->element_bytes;
    // In place, a direct put would overwrite a block that the peer has yet to send.
    if (call->symmetric && !call->in_place) {
        all_to_all_direct<<<call->cores, nullptr, call->stream>>>(TeamOf(call), call->input,
                                                                  call->output, blockBytes);
    } else {
        all_to_all<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, call->window, call->window_bytes, blockBytes);
    }
    return 0;
}
