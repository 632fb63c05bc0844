// SHMEM's private calls, profile and heap sides, and what a host can learn of the chip.
#include "expect.h"
#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"
#include "shmemi_host_common.h"
#include "tiling/platform/platform_ascendc.h"
#include "utils/prof/shmemi_prof.h"

constexpr int kCores = 4;

// Each core sends a line to the next rank's host side; then each checks its neighbour's own copy.
VECTOR_KERNEL kernel(Buffers b, GM_ADDR side, uint64_t heap) {
    const int core = GetBlockIdx();
    const auto state = aclshmemi_get_state();
    EXPECT(state->mype == aclshmem_my_pe() && state->mte_config.aclshmem_ub == 4096);
    EXPECT(state->team_pools[ACLSHMEM_TEAM_WORLD]->size == aclshmem_n_pes() && !state->team_pools[1]);
    EXPECT((uint64_t)state->heap_base == heap);
    GM_ADDR remote = (GM_ADDR)state->p2p_device_heap_base[Peer()] + ((uint64_t)side - heap);
    EXPECT(remote == aclshmem_ptr(side, Peer()));

    const auto ub = (__ubuf__ uint8_t*)state->mte_config.aclshmem_ub;
    for (int round = 0; round < 3; ++round) {
        SHMEMI_PROF_START(5);
        aclshmemi_copy_gm2ub(ub, b.input, 64);
        PipeBarrier<PIPE_ALL>();
        SHMEMI_PROF_END(5);
    }
    aclshmemi_copy_ub2gm(remote + 64 * core, ub, 64);
    aclshmemi_copy_ub2gm(b.output + 64 * core, ub, 64);
    PipeBarrier<PIPE_ALL>();
    aclshmemi_barrier_core_soft();
    EXPECT(b.output[(core + 1) % kCores * 64] == aclshmem_my_pe() + 1);
    if (aclshmem_n_pes() < 0) aclshmemx_roce_put_nbi(remote, side, ub, 64, Peer(), 0);
}

void CheckChip() {
    using namespace platform_ascendc;
    const PlatformAscendC& chip = *PlatformAscendCManager::GetInstance();
    const bool is950 = std::strstr(aclrtGetSocName(), "950");
    int64_t vectors = 0;
    uint64_t ub = 0;
    CHECK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &vectors));
    chip.GetCoreMemSize(CoreMemType::UB, ub);
    EXPECT(vectors >= 40 && vectors == chip.GetCoreNumAiv() && vectors == 2 * chip.GetCoreNumAic());
    EXPECT(ub == (is950 ? 253952 : 196352) && chip.CalcTschNumBlocks(7, 20, 40) == 4);
    EXPECT(chip.GetCurNpuArch() == (is950 ? NpuArch::DAV_3510 : NpuArch::DAV_2201));
    EXPECT(op::fp16_t(1.5f).val == 0x3e00 && op::bfloat16(257).value == 0x4380 && op::bfloat16(259) == 260);
}

void Run(Rank& rank) {
    CheckChip();
    CHECK(aclshmemx_set_mte_config(4096, 1024, 0));
    const auto side = (GM_ADDR)aclshmemx_calloc(kCores, 64, HOST_SIDE);
    kernel<<<kCores, nullptr, rank.stream>>>(rank.buffers, side, (uint64_t)aclshmemx_get_heap_base());
    CHECK(aclrtSynchronizeStream(rank.stream));
    CHECK(aclshmemi_control_barrier_all());

    uint8_t got[kCores * 64];
    CHECK(aclrtMemcpy(got, sizeof got, side, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST));
    for (const uint8_t byte : got) EXPECT(byte == (rank.me + aclshmem_n_pes() - 1) % aclshmem_n_pes() + 1);
    aclshmemx_free(side, HOST_SIDE);

    aclshmem_prof_pe_t* profile = nullptr;
    aclshmemx_get_prof(&profile, false);
    EXPECT((profile != nullptr) == (rank.me == 1));
    for (int core = 0; profile && core <= kCores; ++core) {
        const aclshmem_prof_block_t& block = profile->block_prof[core];
        EXPECT(block.ccount[5] == (core < kCores ? 3 : 0) && (block.cycles[5] > 0) == (core < kCores));
    }
    std::puts("finished");
}
