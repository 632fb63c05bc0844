// Every form of put and get, from kernels.
#include "expect.h"

using Word = __gm__ int32_t*;
constexpr int kSlot = 512;

__aicore__ inline int32_t Value(int rank, int index) { return 1000 * rank + index + 1; }

// Checks rows that came from `rank`'s input, and that the gaps and the end were left alone.
__aicore__ inline void ExpectRows(Word at, int rank, non_contiguous_copy_param rows) {
    for (uint32_t index = 0; index <= rows.repeat * rows.dst_ld; ++index) {
        const uint32_t row = index / rows.dst_ld, column = index % rows.dst_ld;
        const bool moved = row < rows.repeat && column < rows.length;
        EXPECT(at[index] == (moved ? Value(rank, row * rows.src_ld + column) : 0));
    }
}

__aicore__ inline GlobalTensor<int32_t> View(Word at) { return Global<int32_t>((GM_ADDR)at); }

__aicore__ inline void Finish(int peer) {
#if __NPU_ARCH__ == 3510
    aclshmemx_udma_quiet(peer);
#endif
    aclshmemx_mte_quiet();
}

// Each form is tried as a put from `source` and as a get from it, into a fresh slot.
#define BOTH_WAYS(rows, PUT, GET)     \
    to += kSlot;                      \
    PUT;                              \
    Finish(peer);                     \
    Settle();                         \
    ExpectRows(to, Previous(), rows); \
    to += kSlot / 2;                  \
    GET;                              \
    Finish(peer);                     \
    ExpectRows(to, peer, rows);       \
    to -= kSlot / 2
#define SAME_ARGUMENTS(rows, put, get, ...) BOTH_WAYS(rows, put(__VA_ARGS__), get(__VA_ARGS__))
#define MTE(rows, ...) SAME_ARGUMENTS(rows, aclshmemx_mte_put_nbi, aclshmemx_mte_get_nbi, __VA_ARGS__)

VECTOR_KERNEL kernel(Buffers b, uint64_t ffts) {
    util_set_ffts_config(ffts);
    const int peer = Peer();
    const Word source = (Word)b.window;
    for (int index = 0; index < kSlot; ++index) source[index] = Value(aclshmem_my_pe(), index);
    Settle();

    Word to = source;
    auto* ub = reinterpret_cast<__ubuf__ int32_t*>(uint64_t(32 << 10));
    const LocalTensor<int32_t> tile = Tile<int32_t>(32 << 10);
    const non_contiguous_copy_param run{1, 100, 100, 100}, rows{5, 3, 7, 4}, column{9, 1, 2, 3};
    MTE(run, to, source, ub, 64, 100, peer, EVENT_ID1);
    MTE(run, View(to), View(source), tile, 100, peer, EVENT_ID1);
    MTE(rows, to, source, ub, 4096, rows, peer, EVENT_ID1);
    MTE(rows, View(to), View(source), tile, rows, peer, EVENT_ID1);
    MTE(run, (__gm__ int8_t*)to, (__gm__ int8_t*)source, 400, peer, false);
    SAME_ARGUMENTS(run, aclshmem_int32_put, aclshmem_int32_get, to, source, 100, peer);
    SAME_ARGUMENTS(run, aclshmem_int32_put_nbi, aclshmem_int32_get_nbi, View(to), View(source), 100, peer);
    SAME_ARGUMENTS(rows, shmem_put_int32_mem_nbi, shmem_get_int32_mem_nbi, to, source, rows, peer);
    SAME_ARGUMENTS(run, aclshmem_putmem_nbi, shmem_getmem, to, source, 400, peer);
    SAME_ARGUMENTS(run, aclshmem_put128, aclshmem_get128, to, source, 25, peer);
    SAME_ARGUMENTS(column, aclshmem_int32_iput, aclshmem_iget32, to, source, 3, 2, 9, peer);

    // Straight from UB, and straight into it.
    const non_contiguous_copy_param wide{4, 8, 24, 16};
    DataCopy(tile, View(source), 128);
    Order<HardEvent::MTE2_MTE3>();
    aclshmem_int32_put_nbi(to + kSlot, ub, 100, peer);
    aclshmemx_mte_put_nbi(View(to + 2 * kSlot), tile, wide, peer, EVENT_ID0);
    Settle();
    ExpectRows(to += kSlot, Previous(), run);
    ExpectRows(to += kSlot, Previous(), wide);
    aclshmemx_mte_get_nbi(ub, source, wide, peer, EVENT_ID0);
    aclshmem_int32_get_nbi(tile[64], View(source + 5), 3, peer);
    Order<HardEvent::MTE2_S>();
    EXPECT(ub[16 + 2] == Value(peer, 24 + 2) && ub[64] == Value(peer, 5));
    EXPECT(aclshmem_int32_g(source + 7, peer) == Value(peer, 7));

    // The signal alone orders this put.
    const Word flags = to + 2 * kSlot;
    PipeBarrier<PIPE_ALL>();
    Order<HardEvent::S_MTE2>();
    aclshmem_int32_put_signal(to += kSlot, source, 100, flags + 2, 5, ACLSHMEM_SIGNAL_ADD, peer);
    EXPECT(aclshmem_int32_wait_until_any(flags, 4, nullptr, ACLSHMEM_CMP_NE, 0) == 2);
    ExpectRows(to, Previous(), run);
    Settle();

    aclshmem_int32_p(flags, 9, peer);
    while (!aclshmem_int32_test(flags, ACLSHMEM_CMP_EQ, 9)) {
    }
    const auto indices = (__gm__ size_t*)b.output;
    EXPECT(aclshmem_int32_wait_until_some(flags, 4, indices, nullptr, ACLSHMEM_CMP_GT, 0) == 2);
    EXPECT(indices[0] == 0 && indices[1] == 2);
    // As a status, the flags leave out exactly the words that are set.
    EXPECT(aclshmem_int32_test_any(flags, 4, flags, ACLSHMEM_CMP_GT, 0) == SIZE_MAX);
    EXPECT(!aclshmem_int32_test_all_vector(flags, 4, nullptr, ACLSHMEM_CMP_EQ, source));
    aclshmem_int32_wait_until_all_vector(flags, 4, nullptr, ACLSHMEM_CMP_EQ, flags);
    EXPECT(aclshmem_signal_wait_until(flags, ACLSHMEM_CMP_GE, 1) == 9);
    // For its own rank, a kernel may name memory that is not symmetric.
    aclshmemx_signal_op((Word)b.input, 4, ACLSHMEM_SIGNAL_SET, aclshmem_my_pe());
    EXPECT(aclshmem_int32_g((Word)b.input, aclshmem_my_pe()) == 4);
    printf("finished with %g\n", half(0.5f));
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers, util_get_ffts_config()); }
