// Atomics under contention, on 3 ranks of 2 cores, and locks and flags made of them.
#include "expect.h"

constexpr int kRounds = 20, kWorkers = 6;

template <class T>
__aicore__ inline __gm__ T* Slot(Buffers b, int index) {
    return (__gm__ T*)(b.window + 512 * index);
}

__aicore__ inline void Contend(Buffers b) {
    for (int round = 0; round < kRounds; ++round) {
        aclshmem_half_atomic_add(Slot<half>(b, 0), 0.5f, 0);
        PipeBarrier<PIPE_ALL>();
        aclshmem_uint64_atomic_add(Slot<uint64_t>(b, 1), 1ul << 40, 0);
        aclshmemx_mte_atomic_inc(Slot<int32_t>(b, 2), 0);
        // Only the lock orders this counter.
        while (aclshmem_int32_atomic_compare_swap(Slot<int32_t>(b, 3), 0, 1, 0) != 0) {
            aclshmem_fence();
        }
        aclshmem_int32_p(Slot<int32_t>(b, 4), aclshmem_int32_g(Slot<int32_t>(b, 4), 0) + 1, 0);
        EXPECT(aclshmem_int32_atomic_swap(Slot<int32_t>(b, 3), 0, 0) == 1);
    }
    const int worker = 2 * aclshmem_my_pe() + GetBlockIdx();
    Duplicate(Tile<float>(4096), worker + 1.0f, 128);
    Order<HardEvent::V_MTE3>();
    SetAtomicAdd<float>();
    DataCopy(Global<float>((GM_ADDR)aclshmem_ptr(Slot<float>(b, 5), 0)), Tile<float>(4096), 128);
    SetAtomicMax<float>();
    aclshmem_float_put_nbi(Slot<float>(b, 6), (__ubuf__ float*)4096, 3, 0);
    SetAtomicNone();
    AtomicMax((__gm__ int64_t*)aclshmem_ptr(Slot<int64_t>(b, 7), 0), int64_t{worker});
}

__aicore__ inline void UseUdma(Buffers b) {
    const int peer = Peer();
    __gm__ uint32_t* word = Slot<uint32_t>(b, 8);
    aclshmemx_udma_atomic_set(word, 12u, peer);
    EXPECT(aclshmemx_udma_atomic_fetch_and(word, 10u, peer) == 12);
    EXPECT(aclshmem_uint32_atomic_fetch_or(word, 3, peer) == 8);
    aclshmem_uint32_atomic_xor(word, 6, peer);
    EXPECT(aclshmemx_udma_atomic_compare_swap(word, 1u, 0u, peer) == 13);
    EXPECT(aclshmemx_udma_atomic_compare_swap(word, 13u, 20u, peer) == 13);
    EXPECT(aclshmemx_udma_atomic_fetch_inc(word, peer) == 20);
    EXPECT(aclshmemx_udma_atomic_swap(word, 2u, peer) == 21);
    EXPECT(aclshmemx_udma_atomic_fetch(word, peer) == 2);

    // An add that follows a quiet tells the peer that the put has arrived.
    aclshmemx_udma_put_nbi(Slot<uint8_t>(b, 10), b.input, SCRATCH, 256, peer);
    aclshmemx_udma_quiet(peer);
    aclshmemx_udma_atomic_add(Slot<float>(b, 9), 1.5f, peer);
    aclshmem_float_wait_until(Slot<float>(b, 9), ACLSHMEM_CMP_EQ, 1.5f);
    EXPECT(Slot<uint8_t>(b, 10)[255] == Previous() + 1);
    aclshmemx_udma_quiet(peer);
}

VECTOR_KERNEL kernel(Buffers b) {
    Contend(b);
    if (GetBlockIdx() == 0) UseUdma(b);

    // A flag that goes past the cache needs no flush on either side.
    if (GetBlockIdx() == 0) WriteGmByPassDCache((__gm__ int32_t*)b.output, 7);
    while (ReadGmByPassDCache((__gm__ int32_t*)b.output) != 7) {
    }
    Settle();
    if (aclshmem_my_pe() == 0) {
        EXPECT(*Slot<half>(b, 0) == kRounds * kWorkers / 2);
        EXPECT(*Slot<uint64_t>(b, 1) == uint64_t{kRounds * kWorkers} << 40);
        EXPECT(*Slot<int32_t>(b, 2) == kRounds * kWorkers && *Slot<int32_t>(b, 4) == kRounds * kWorkers);
        EXPECT(Slot<float>(b, 5)[127] == 21 && Slot<float>(b, 6)[2] == 6 && Slot<float>(b, 6)[3] == 0);
        EXPECT(*Slot<int64_t>(b, 7) == kWorkers - 1);
    }
    if (GetBlockIdx() == 0) PRINTF("finished\n");
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
