// Two senders share one count, so the first can make up the second's share.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* count = (__gm__ int32_t*)b.window;
    auto* turn = (__gm__ int32_t*)(b.window + 64);
    if (GetBlockIdx() == 0) {
        for (int round = 0; round < 2; ++round) aclshmemx_signal_op(count, 1, ACLSHMEM_SIGNAL_ADD, Peer());
        aclshmemx_signal_op(turn, 1, ACLSHMEM_SIGNAL_SET, aclshmem_my_pe());
    } else if (GetBlockIdx() == 1) {
        aclshmem_signal_wait_until(turn, ACLSHMEM_CMP_EQ, 1);
        LOAD(b.input, 256);
        STORE(AtPeer(b.window + 1024), 256);  // error: memory-race
        aclshmemx_signal_op(count, 1, ACLSHMEM_SIGNAL_ADD, Peer());
    } else {
        aclshmem_signal_wait_until(count, ACLSHMEM_CMP_GE, b.fixed ? 3 : 2);  // error: memory-race
        LOAD(b.window + 1024, 256);                                           // error: memory-race
    }
}

void Run(Rank& rank) { kernel<<<3, nullptr, rank.stream>>>(rank.buffers); }
