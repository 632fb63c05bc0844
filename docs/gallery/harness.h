// The host side that the small example programs share: an ordinary ACL and SHMEM main().
// Arguments: RANKS RANK IP_PORT [fixed]. Each program defines Run().
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "acl/acl.h"
#include "kernel_operator.h"
#include "shmem.h"

using namespace AscendC;

#define CHECK(call) \
    if (const int code = (call)) std::exit(std::printf("%s returned %d\n", #call, code))

#define VECTOR_KERNEL [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void
// 128 bytes of UB for UDMA to build its requests in.
#define SCRATCH ((__ubuf__ uint8_t*)(128 << 10))

constexpr size_t kBufferBytes = 64 << 10;

struct Buffers {
    GM_ADDR window;  // Symmetric, and zeroed.
    GM_ADDR input;
    GM_ADDR output;
    bool fixed;  // Whether to run the correct twin of the fault.
};

struct Rank {
    int me;
    aclrtStream stream;
    Buffers buffers;
};

void Run(Rank& rank);

__aicore__ inline int Peer() { return (aclshmem_my_pe() + 1) % aclshmem_n_pes(); }

template <typename T = uint8_t>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <typename T = uint8_t>
__aicore__ inline LocalTensor<T> Tile(uint32_t offset = 0) {
    return LocalTensor<T>(TPosition::VECCALC, offset, 4096 / sizeof(T));
}

template <typename T>
__aicore__ inline void FlushLine(const GlobalTensor<T>& tensor) {
    DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(tensor);
}

template <HardEvent edge>
__aicore__ inline void Order() {
    SetFlag<edge>(EVENT_ID0);
    WaitFlag<edge>(EVENT_ID0);
}

inline GM_ADDR FilledBuffer(int value) {
    void* buffer = nullptr;
    CHECK(aclrtMalloc(&buffer, kBufferBytes, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemset(buffer, kBufferBytes, value, kBufferBytes));
    return (GM_ADDR)buffer;
}

inline void StartShmem(int ranks, int me, const char* ipPort) {
    aclshmemx_init_attr_t attributes = {};
    attributes.my_pe = me;
    attributes.n_pes = ranks;
    std::snprintf(attributes.ip_port, sizeof attributes.ip_port, "%s", ipPort);
    attributes.local_mem_size = 1 << 30;
    const bool hasUdma = std::strstr(aclrtGetSocName(), "950") != nullptr;
    if (hasUdma) attributes.option_attr.data_op_engine_type = ACLSHMEM_DATA_OP_UDMA;
    CHECK(aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attributes));
}

#ifndef OWN_MAIN
int main(int argc, char** argv) {
    if (argc < 4) return std::puts("arguments: RANKS RANK IP_PORT [fixed]");
    Rank rank = {std::atoi(argv[2]), nullptr, {}};
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(rank.me));
    CHECK(aclrtCreateStream(&rank.stream));
    StartShmem(std::atoi(argv[1]), rank.me, argv[3]);
    rank.buffers = {(GM_ADDR)aclshmem_calloc(kBufferBytes, 1), FilledBuffer(rank.me + 1), FilledBuffer(0),
                    argc > 4};

    Run(rank);

    CHECK(aclrtSynchronizeStream(rank.stream));
    aclshmem_free(rank.buffers.window);
    CHECK(aclshmem_finalize());
    CHECK(aclrtDestroyStream(rank.stream));
    CHECK(aclrtResetDevice(rank.me));
    CHECK(aclFinalize());
}
#endif
