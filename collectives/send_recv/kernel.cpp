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

int shmemtest_launch(const shmemtest::Call* call) {
    send_recv<<<call->cores, nullptr, call->stream>>>(
        TeamOf(call), call->input, call->output, call->window, call->window_bytes,
        call->count * call->element_bytes, static_cast<int32_t>(call->Integer("shift")));
    return 0;
}
