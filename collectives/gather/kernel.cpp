// Gather: rank r's input becomes block r of the root's output.
#include "common/exchange.h"

using namespace collectives;

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void gather_to_root(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t blockBytes, int32_t root) {
    const int me = team.Me();
    const int ranks = team.Size();
    const uint64_t slotBytes = windowBytes / ranks;
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    for (uint64_t done = 0; done < blockBytes; done += slotBytes) {
        const uint64_t bytes = Smaller(slotBytes, blockBytes - done);
        if (me != root && OwnsPeer(root)) {
            sender.Put(window + me * slotBytes, input + done, bytes, root);
            sender.Quiet(root);
        }
        team.Barrier();

        for (int source = 0; me == root && source < ranks; ++source) {
            GM_ADDR block = source == me ? input + done : window + source * slotBytes;
            copier.Copy(output + source * blockBytes + done, block, bytes);
        }
        // No peer may refill the window, in the next round or call, while it is being read.
        AscendC::PipeBarrier<PIPE_ALL>();
        team.Barrier();
    }
}

// With symmetric buffers, each block goes straight into the root's output.
extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void gather_direct(
    Team team, GM_ADDR input, GM_ADDR output, uint64_t blockBytes, int32_t root) {
    const int me = team.Me();
    GM_ADDR myBlock = output + me * blockBytes;
    AscendC::TPipe pipe;
    Sender sender(pipe, team);
    Copier copier(pipe);

    if (me == root && myBlock != input) copier.Copy(myBlock, input, blockBytes);
    team.Barrier();  // The root's output may be written only once the root has entered the call.
    if (me != root && OwnsPeer(root)) {
        sender.Put(myBlock, input, blockBytes, root);
        sender.Quiet(root);
    }
    team.Barrier();  // Every block has arrived.
}

int shmemtest_launch(const shmemtest::Call* call) {
    const uint64_t blockBytes = call->count * call->element_bytes;
    if (call->symmetric) {
        gather_direct<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, blockBytes, RootOf(call));
    } else {
        gather_to_root<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, call->window, call->window_bytes, blockBytes,
            RootOf(call));
    }
    return 0;
}
