// Scatter: block r of the root's input becomes rank r's output.
#include "common/exchange.h"

using namespace collectives;

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void scatter_from_root(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t blockBytes, int32_t root) {
    const int me = team.Me();
    const int ranks = team.Size();
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    for (uint64_t done = 0; done < blockBytes; done += windowBytes) {
        const uint64_t bytes = Smaller(windowBytes, blockBytes - done);
        for (int peer = FirstPeer(); me == root && peer < ranks; peer = NextPeer(peer)) {
            if (peer == me) continue;
            sender.Put(window, input + peer * blockBytes + done, bytes, peer);
            sender.Quiet(peer);
        }
        team.Barrier();

        copier.Copy(output + done, me == root ? input + me * blockBytes + done : window, bytes);
        // The root must not refill the window, in the next round or call, while it is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        team.Barrier();
    }
}

// With symmetric buffers, each block goes straight into the peer's output.
extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void scatter_direct(
    Team team, GM_ADDR input, GM_ADDR output, uint64_t blockBytes, int32_t root) {
    const int me = team.Me();
    const int ranks = team.Size();
    // In place, the root's output is its own block, and the others' are where its input starts.
    const bool inPlace = output == input + me * blockBytes;
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    if (me == root && !inPlace) copier.Copy(output, input + me * blockBytes, blockBytes);
    team.Barrier();  // A peer's output may be written only once that peer has entered the call.
    for (int peer = FirstPeer(); me == root && peer < ranks; peer = NextPeer(peer)) {
        if (peer == me) continue;
        sender.Put(inPlace ? input : output, input + peer * blockBytes, blockBytes, peer);
        sender.Quiet(peer);
    }
    team.Barrier();  // Every block has arrived.
}

int shmemtest_launch(const shmemtest::Call* call) {
    const uint64_t blockBytes = call->count * call->element_bytes;
    if (call->symmetric) {
        scatter_direct<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, blockBytes, RootOf(call));
    } else {
        scatter_from_root<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, call->window, call->window_bytes, blockBytes,
            RootOf(call));
    }
    return 0;
}
