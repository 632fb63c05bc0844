// Forks its ranks, which pass a word around a ring twice: by a put and a barrier, and by a signal.
// Arguments: RANKS IP_PORT good|unquiet|absent. The last rank commits the fault.
#define OWN_MAIN
#include <sys/wait.h>
#include <unistd.h>

#include <string>

#include "harness.h"

constexpr uint32_t kBytes = 32;

VECTOR_KERNEL ring(Buffers b, aclshmem_team_t team, bool quiets, bool meets) {
    const int before = (aclshmem_my_pe() + aclshmem_n_pes() - 1) % aclshmem_n_pes();
    aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, kBytes, before);
    if (quiets) aclshmemx_udma_quiet(before);
    if (meets) aclshmemx_barrier_all_vec();
    DataCopy(Tile(), Global(b.window), kBytes);
    Order<HardEvent::MTE2_MTE3>();
    DataCopy(Global(b.output), Tile(), kBytes);

    auto* flag = (__gm__ int32_t*)(b.window + 1024);
    aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_SET, Peer());
    aclshmem_signal_wait_until(flag, ACLSHMEM_CMP_EQ, 1);
    aclshmemx_barrier_vec(team);
}

int RunRank(int ranks, int me, const char* ipPort, const std::string& fault) {
    aclrtStream stream = nullptr;
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(me));
    CHECK(aclrtCreateStream(&stream));
    StartShmem(ranks, me, ipPort);
    // Each rank pairs with its neighbour, and all those teams have the same number.
    aclshmem_team_t pair = ACLSHMEM_TEAM_INVALID;
    CHECK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, me / 2 * 2, 1, 2, &pair));
    const Buffers b = {(GM_ADDR)aclshmem_calloc(kBufferBytes, 1), FilledBuffer(me % 251),
                       FilledBuffer(0), false};
    ring<<<1, nullptr, stream>>>(b, pair, fault != "unquiet", fault != "absent");
    CHECK(aclrtSynchronizeStream(stream));
    uint8_t received = 0;
    CHECK(aclrtMemcpy(&received, 1, b.output, 1, ACL_MEMCPY_DEVICE_TO_HOST));
    if (received == (me + 1) % ranks % 251) std::puts("received");
    CHECK(aclshmem_finalize());
    return 0;
}

int main(int, char** argv) {
    const int ranks = std::atoi(argv[1]);
    for (int me = 0; me < ranks; ++me) {
        if (fork() == 0) return RunRank(ranks, me, argv[2], me == ranks - 1 ? argv[3] : "good");
    }
    while (wait(nullptr) > 0) continue;
}
