// AllReduce: each rank reduces one share of the buffer and sends the result to all the others.
// Since each element is computed once, every rank gets the same bits.
#include "common/reducer.h"

using namespace collectives;

// Equal shares in whole 32-byte units; the last ones may be short or empty.
struct Shares {
    __aicore__ inline Shares(uint64_t totalBytes, int ranks, uint64_t slotBytes)
        : total(totalBytes),
          slot(slotBytes),
          bytes(((totalBytes + ranks - 1) / ranks + 31) / 32 * 32) {}

    // The piece of a rank's share that follows the first `done` bytes and fits a slot.
    __aicore__ inline uint64_t Start(int rank, uint64_t done) const {
        return Smaller(rank * bytes + done, total);
    }
    __aicore__ inline uint64_t Length(int rank, uint64_t done) const {
        return Smaller(Smaller(slot, bytes - done), total - Start(rank, done));
    }

    uint64_t total;
    uint64_t slot;
    uint64_t bytes;
};

struct AllReduce {
    template <typename T, typename Wide>
    static __aicore__ inline void Run(Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window,
                                      uint64_t windowBytes, uint64_t totalBytes,
                                      Reduction reduction) {
        const int me = team.Me();
        const int ranks = team.Size();
        const uint64_t slotBytes = windowBytes / ranks;
        AscendC::TPipe pipe;
        Sender sender(pipe, team);
        Reducer<T, Wide> reducer(pipe, reduction, team.handle);
        Copier copier(pipe);
        const Shares shares(totalBytes, ranks, slotBytes);

        for (uint64_t done = 0; done < shares.bytes; done += slotBytes) {
            const uint64_t myStart = shares.Start(me, done);
            const uint64_t myBytes = shares.Length(me, done);
            for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
                if (peer == me) continue;
                sender.Put(window + me * slotBytes, input + shares.Start(peer, done),
                           shares.Length(peer, done), peer);
                sender.Quiet(peer);
            }
            team.Barrier();

            reducer.Reduce(output + myStart, input + myStart, window, slotBytes, myBytes);
            // The share must be complete, and the window read, before the results are sent.
            AscendC::PipeBarrier<PIPE_ALL>();
            team.Barrier();

            for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
                if (peer == me) continue;
                sender.Put(window + me * slotBytes, output + myStart, myBytes, peer);
                sender.Quiet(peer);
            }
            team.Barrier();

            for (int source = 0; source < ranks; ++source) {
                if (source == me) continue;
                copier.Copy(output + shares.Start(source, done), window + source * slotBytes,
                            shares.Length(source, done));
            }
            // No peer may refill the window, in the next round or call, while it is being read.
            AscendC::PipeBarrier<PIPE_ALL>();
            team.Barrier();
        }
    }
};

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void all_reduce(
    Team team, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t totalBytes, int32_t dtype, int32_t reduction) {
    RunForType<AllReduce>(static_cast<shmemtest::DType>(dtype), team, input, output, window,
                          windowBytes, totalBytes, static_cast<Reduction>(reduction));
}

// With symmetric buffers, the terms are loaded straight from the peers' inputs, and the result goes
// straight into their outputs. Only a share's owner touches it on any rank, so it works in place.
struct AllReduceDirect {
    template <typename T, typename Wide>
    static __aicore__ inline void Run(Team team, GM_ADDR input, GM_ADDR output, uint64_t totalBytes,
                                      Reduction reduction) {
        const int me = team.Me();
        const int ranks = team.Size();
        AscendC::TPipe pipe;
        Sender sender(pipe, team);
        Reducer<T, Wide> reducer(pipe, reduction, team.handle);
        const Shares shares(totalBytes, ranks, totalBytes);
        const uint64_t myStart = shares.Start(me, 0);
        const uint64_t myBytes = shares.Length(me, 0);

        team.Barrier();  // A peer's buffers may be used only once that peer has entered the call.
        reducer.ReduceSymmetric(output + myStart, input + myStart, myBytes);
        // All cores' tiles of the share must be complete before any core sends it.
        AscendC::PipeBarrier<PIPE_ALL>();
        team.Barrier();

        for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
            if (peer == me) continue;
            sender.Put(output + myStart, output + myStart, myBytes, peer);
            sender.Quiet(peer);
        }
        team.Barrier();  // Every share has arrived.
    }
};

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void all_reduce_direct(
    Team team, GM_ADDR input, GM_ADDR output, uint64_t totalBytes, int32_t dtype,
    int32_t reduction) {
    RunForType<AllReduceDirect>(static_cast<shmemtest::DType>(dtype), team, input, output,
                                totalBytes, static_cast<Reduction>(reduction));
}

int shmemtest_launch(const shmemtest::Call* call) {
    const uint64_t totalBytes = call->count * call->element_bytes;
    const auto dtype = static_cast<int32_t>(call->dtype);
    const auto reduction = static_cast<int32_t>(call->reduction);
    if (call->symmetric) {
        all_reduce_direct<<<call->cores, nullptr, call->stream>>>(
            TeamOf(call), call->input, call->output, totalBytes, dtype, reduction);
    } else {
        all_reduce<<<call->cores, nullptr, call->stream>>>(TeamOf(call), call->input, call->output,
                                                           call->window, call->window_bytes,
                                                           totalBytes, dtype, reduction);
    }
    return 0;
}
