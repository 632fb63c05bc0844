// SendRecv around a ring: rank r's input becomes the output of rank r + shift.
#include "common/exchange.h"

using namespace collectives;

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void send_recv(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t totalBytes, int32_t shift) {
    const int me = team.Me();
    const int peer = (me + shift) % team.Size();
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    for (uint64_t done = 0; done < totalBytes; done += windowBytes) {
        const uint64_t bytes = Smaller(windowBytes, totalBytes - done);
        if (peer != me && OwnsPeer(peer)) {
            sender.Put(window, input + done, bytes, peer);
            sender.Quiet(peer);
        }
        team.Barrier();

        copier.Copy(output + done, peer == me ? input + done : window, bytes);
        // No peer may refill the window, in the next round or call, while it is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        team.Barrier();
    }
}

// With symmetric buffers, the input goes straight into the peer's output.
extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void send_recv_direct(
    Team team, GM_ADDR input, GM_ADDR output, uint64_t totalBytes, int32_t shift) {
    const int me = team.Me();
    const int peer = (me + shift) % team.Size();
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    if (peer == me) copier.Copy(output, input, totalBytes);
    team.Barrier();  // A peer's output may be written only once that peer has entered the call.
    if (peer != me && OwnsPeer(peer)) {
        sender.Put(output, input, totalBytes, peer);
        sender.Quiet(peer);
    }
    team.Barrier();  // Every input has arrived.
}

int shmemtest_launch(const shmemtest::Call* call) {
    const uint64_t totalBytes = call->count * call->element_bytes;
    const auto shift = static_cast<int32_t>(call->Integer("shift"));
    // In place, a direct put would overwrite what the peer has yet to send.
    if (call->symmetric && !call->in_place) {
        send_recv_direct<<<call->cores, nullptr, call->stream>>>(TeamOf(call), call->input,
                                                                 call->output, totalBytes, shift);
    } else {
        send_recv<<<call->cores, nullptr, call->stream>>>(TeamOf(call), call->input, call->output,
                                                          call->window, call->window_bytes,
                                                          totalBytes, shift);
    }
    return 0;
}
