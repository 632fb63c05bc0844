// Broadcast: the root's input becomes every rank's output.
#include "common/exchange.h"

using namespace collectives;

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void broadcast(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t totalBytes, int32_t root) {
    const int me = team.Me();
    const int ranks = team.Size();
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    for (uint64_t done = 0; done < totalBytes; done += windowBytes) {
        const uint64_t bytes = Smaller(windowBytes, totalBytes - done);
        for (int peer = FirstPeer(); me == root && peer < ranks; peer = NextPeer(peer)) {
            if (peer == me) continue;
            sender.Put(window, input + done, bytes, peer);
            sender.Quiet(peer);
        }
        team.Barrier();

        copier.Copy(output + done, me == root ? input + done : window, bytes);
        // The root must not refill the window, in the next round or call, while it is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        team.Barrier();
    }
}

// With symmetric buffers, the root puts straight into the peers' outputs.
extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void broadcast_direct(
    Team team, GM_ADDR input, GM_ADDR output, uint64_t totalBytes, int32_t root) {
    const int me = team.Me();
    const int ranks = team.Size();
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    if (me == root && output != input) copier.Copy(output, input, totalBytes);
    team.Barrier();  // A peer's output may be written only once that peer has entered the call.
    for (int peer = FirstPeer(); me == root && peer < ranks; peer = NextPeer(peer)) {
        if (peer == me) continue;
        sender.Put(output, input, totalBytes, peer);
        sender.Quiet(peer);
    }
    team.Barrier();  // The root's input has arrived.
}

int shmemtest_launch(const shmemtest::Call* call) {
    const uint64_t totalBytes = call->count * call->element_bytes;
    if (call->symmetric) {
        broadcast_direct<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, totalBytes, RootOf(call));
    } else {
        broadcast<<<call->cores, nullptr, call->stream>>>(TeamOf(call), call->input, call->output,
                                                          call->window, call->window_bytes,
                                                          totalBytes, RootOf(call));
    }
    return 0;
}
