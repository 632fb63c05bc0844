// Teams, the host's own SHMEM calls, and ACL's streams and events, on 5 ranks.
#include "expect.h"

// Declares no type, so it is mixed and its barrier drains the pipes, as with SHMEM's own flags.
__global__ __aicore__ void pass_along(Buffers b, aclshmem_team_t team) {
    const int size = aclshmem_team_n_pes(team), me = aclshmem_team_my_pe(team);
    const int next = aclshmem_team_translate_pe(team, (me + 1) % size, ACLSHMEM_TEAM_WORLD);
    if (GetSubBlockIdx() == 0) aclshmemx_mte_put_nbi(b.window, b.input, SCRATCH, 1024, 256, next, EVENT_ID0);
    aclshmem_barrier(team);
    EXPECT(b.window[255] == aclshmem_team_pe_mapping(team, (me + size - 1) % size) + 1);
}

void UseTeams(Rank& rank) {
    aclshmem_team_t row, column, last;
    CHECK(aclshmem_team_split_2d(ACLSHMEM_TEAM_WORLD, 2, &row, &column));
    EXPECT(aclshmem_team_n_pes(row) == (rank.me == 4 ? 1 : 2) && aclshmem_team_my_pe(row) == rank.me % 2);
    EXPECT(aclshmem_team_n_pes(column) == 3 - rank.me % 2 && aclshmem_team_my_pe(column) == rank.me / 2);
    EXPECT(aclshmem_team_translate_pe(ACLSHMEM_TEAM_WORLD, rank.me ^ 1, column) == -1);
    EXPECT(aclshmem_team_split_strided(column, 1, 1, 3, &last) == ACLSHMEM_INVALID_PARAM);
    CHECK(aclshmem_team_split_strided(column, 1, 1, 1, &last));
    EXPECT((last != ACLSHMEM_TEAM_INVALID) == (rank.me / 2 == 1));
    pass_along<<<1, nullptr, rank.stream>>>(rank.buffers, column);
    CHECK(aclrtSynchronizeStream(rank.stream));
    // The two columns meet a different number of times.
    for (int time = 0; time <= rank.me % 2; ++time) aclshmem_barrier(column);
    aclshmem_team_destroy(column);
    EXPECT(aclshmem_team_n_pes(column) == -1);
}

void PutFromHost(Rank& rank) {
    const int next = (rank.me + 1) % 5, previous = (rank.me + 4) % 5;
    auto* words = (int32_t*)(rank.buffers.window + 4096);
    aclshmem_putmem(words, rank.buffers.input, 256, next);
    aclshmem_int32_p(words + 64, rank.me, next);
    aclshmem_barrier_all();
    EXPECT(aclshmem_uint8_g((uint8_t*)words + 255, rank.me) == previous + 1);
    EXPECT(aclshmem_int32_g(words + 64, next) == rank.me);

    aclshmemx_putmem_on_stream(words + 128, rank.buffers.input, 4, next, rank.stream);
    aclshmemx_signal_op_on_stream(words + 192, 1, ACLSHMEM_SIGNAL_SET, next, rank.stream);
    EXPECT(aclshmem_signal_wait_until(words + 192, ACLSHMEM_CMP_NE, 0) == 1);
    EXPECT(aclshmem_int32_g(words + 128, rank.me) == (previous + 1) * 0x01010101);
    aclshmemx_barrier_all_on_stream(rank.stream);
    CHECK(aclrtSynchronizeStream(rank.stream));
}

void UseStreams(Rank& rank) {
    aclrtContext context;
    aclrtStream other;
    aclrtEvent filled, copied;
    uint8_t* pinned;
    CHECK(aclrtCreateContext(&context, rank.me));
    CHECK(aclrtSetCurrentContext(context));
    CHECK(aclrtCreateStreamWithConfig(&other, 0, ACL_STREAM_FAST_LAUNCH));
    CHECK(aclrtCreateEventWithFlag(&filled, ACL_EVENT_SYNC));
    CHECK(aclrtCreateEvent(&copied));
    CHECK(aclrtMallocHost((void**)&pinned, 256));
    GM_ADDR output = rank.buffers.output;

    CHECK(aclrtMemsetAsync(output, 256, 9, 256, other));
    CHECK(aclrtRecordEvent(filled, other));
    CHECK(aclrtStreamWaitEvent(rank.stream, filled));
    CHECK(aclrtMemcpyAsync(pinned, 256, output, 256, ACL_MEMCPY_DEVICE_TO_HOST, rank.stream));
    CHECK(aclrtRecordEvent(copied, rank.stream));
    CHECK(aclrtSynchronizeEvent(copied));
    aclrtEventRecordedStatus recorded;
    aclrtStreamStatus idle;
    CHECK(aclrtQueryEventStatus(filled, &recorded));
    CHECK(aclrtStreamQuery(other, &idle));
    EXPECT(pinned[255] == 9 && recorded == ACL_EVENT_RECORDED_STATUS_COMPLETE);
    EXPECT(idle == ACL_STREAM_STATUS_COMPLETE);

    // The kind is ignored, and a copy to pageable memory is over when the call returns.
    uint8_t pageable[8] = {1, 2, 3, 4};
    CHECK(aclrtMemcpy2d(output, 4, pageable, 2, 2, 2, ACL_MEMCPY_DEVICE_TO_HOST));
    CHECK(aclrtMemcpyAsync(pageable, 8, output, 8, ACL_MEMCPY_DEVICE_TO_HOST, other));
    EXPECT(std::memcmp(pageable, "\1\2\t\t\3\4\t\t", 8) == 0);
    CHECK(aclrtFreeHost(pinned));
    CHECK(aclrtDestroyStream(other));
    CHECK(aclrtDestroyContext(context));
}

void Run(Rank& rank) {
    UseTeams(rank);
    PutFromHost(rank);
    UseStreams(rank);
    std::puts("finished");
}
