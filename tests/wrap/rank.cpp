// One rank that misbehaves to order. Arguments: RANKS RANK IP_PORT HOW. RANKS is 0 for no SHMEM.
#define OWN_MAIN
#include <unistd.h>

#include <csignal>
#include <string>

#include "harness.h"

VECTOR_KERNEL exchange(GM_ADDR window, GM_ADDR input, GM_ADDR output, bool quiet) {
    aclshmemx_udma_put_nbi(window, input, SCRATCH, 1024, Peer());  // the put
    if (quiet) aclshmemx_udma_quiet(Peer());
    aclshmemx_barrier_all_vec();
    DataCopy(Tile(), Global(window), 1024);  // the read
    Order<HardEvent::MTE2_MTE3>();
    DataCopy(Global(output), Tile(), 1024);
}

VECTOR_KERNEL copy(GM_ADDR input, GM_ADDR output, bool ordered) {
    DataCopy(Tile(), Global(input), 1024);  // the load
    if (ordered) Order<HardEvent::MTE2_MTE3>();
    DataCopy(Global(output), Tile(), 1024);  // the store
}

VECTOR_KERNEL meet() { aclshmemx_barrier_all_vec(); }

VECTOR_KERNEL spin(GM_ADDR flag) {
    while (ReadGmByPassDCache((__gm__ int32_t*)flag) == 0) {
    }
}

int FirstByte(GM_ADDR buffer) {
    uint8_t byte = 0;
    CHECK(aclrtMemcpy(&byte, 1, buffer, 1, ACL_MEMCPY_DEVICE_TO_HOST));
    return byte;
}

int RunAlone(const std::string& how) {
    GM_ADDR output = FilledBuffer(0);
    copy<<<1, nullptr, nullptr>>>(FilledBuffer(7), output, how != "race");
    if (how == "unfinished") return 0;
    CHECK(aclrtSynchronizeDevice());
    return FirstByte(output) != 7;
}

extern "C" int RunRank(int ranks, int me, const char* address, const char* order) {
    const std::string how = order;
    if (how == "early" && me == 1) return 5;
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(me));
    if (ranks == 0) return RunAlone(how);
    // The peers of another job may get these bytes only if the jobs were mixed up.
    const int salt = address[std::strlen(address) - 1];
    GM_ADDR input = FilledBuffer(salt + me);
    GM_ADDR output = FilledBuffer(0);
    if (how == "mpi") {
        aclshmemx_init_attr_t attributes = {me, ranks, "", 2 << 20};
        attributes.option_attr.data_op_engine_type = ACLSHMEM_DATA_OP_UDMA;
        CHECK(aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_MPI, &attributes));
    } else {
        StartShmem(ranks, me, address);
    }
    auto window = (GM_ADDR)aclshmem_calloc(1024, 1);
    std::printf("rank %d has joined\n", me);
    if (how == "held") {
        while (access("release", F_OK) != 0) usleep(10'000);
    }
    if (how == "killed" && me == 1) raise(SIGKILL);
    if (how == "half-line") std::printf("last words of rank %d", me);
    if (how == "spin") spin<<<1, nullptr, nullptr>>>(window);
    while (how == "host-poll" && FirstByte(window) == 0) usleep(1000);
    for (int step = 0; how == "slow" && step < 40; ++step) {
        meet<<<1, nullptr, nullptr>>>();
        CHECK(aclrtSynchronizeDevice());
        usleep(100'000);
    }
    const bool deadlocks = how == "deadlock" || how == "half-line";
    if (!deadlocks || me != 1)
        exchange<<<1, nullptr, nullptr>>>(window, input, output, how != "race");
    CHECK(aclrtSynchronizeDevice());
    const bool right =
        how == "race" || deadlocks || FirstByte(output) == salt + (me + ranks - 1) % ranks;
    aclshmem_free(window);
    CHECK(aclshmem_finalize());
    return !right ? 3 : how == "status" && me == 1 ? 6 : 0;
}

int main(int, char** argv) {
    return RunRank(std::atoi(argv[1]), std::atoi(argv[2]), argv[3], argv[4]);
}
