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
    static __aicore__ inline void Run(uint64_t fftsConfig, GM_ADDR input, GM_ADDR output,
                                      GM_ADDR window, uint64_t windowBytes, uint64_t totalBytes,
                                      Reduction reduction) {
        const int me = aclshmem_my_pe();
        const int ranks = aclshmem_n_pes();
        const uint64_t slotBytes = windowBytes / ranks;
        AscendC::TPipe pipe;
        Sender sender(pipe, fftsConfig);
        Reducer<T, Wide> reducer(pipe, reduction);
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
            aclshmemx_barrier_all_vec();

            reducer.Reduce(output + myStart, input + myStart, window, slotBytes, myBytes);
            // The share must be complete, and the window read, before the results are sent.
            AscendC::PipeBarrier<PIPE_ALL>();
            aclshmemx_barrier_all_vec();

            for (int peer = FirstPeer(); peer < ranks; peer = NextPeer(peer)) {
                if (peer == me) continue;
                sender.Put(window + me * slotBytes, output + myStart, myBytes, peer);
                sender.Quiet(peer);
            }
            aclshmemx_barrier_all_vec();

            for (int source = 0; source < ranks; ++source) {
                if (source == me) continue;
                copier.Copy(output + shares.Start(source, done), window + source * slotBytes,
                            shares.Length(source, done));
            }
            // No peer may refill the window, in the next round or call, while it is being read.
            AscendC::PipeBarrier<PIPE_ALL>();
            aclshmemx_barrier_all_vec();
        }
    }
};

extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void my_reduce_kernel(
    uint64_t fftsConfig, GM_ADDR input, GM_ADDR output, GM_ADDR window, uint64_t windowBytes,
    uint64_t totalBytes, int32_t dtype, int32_t reduction) {
    RunForType<AllReduce>(static_cast<shmemtest::DType>(dtype), fftsConfig, input, output, window,
                          windowBytes, totalBytes, static_cast<Reduction>(reduction));
}

int shmemtest_launch(const shmemtest::Call* call) {
    my_reduce_kernel<<<call->cores, nullptr, call->stream>>>(
        util_get_ffts_config(), call->input, call->output, call->window, call->window_bytes,
        call->count * call->element_bytes, static_cast<int32_t>(call->dtype),
        static_cast<int32_t>(call->reduction));
    return 0;
}
