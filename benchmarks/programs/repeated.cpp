// Does one thing many times on every rank, and writes the seconds that took to a file.
// Arguments: RANKS RANK IP_PORT puts|mallocs COUNT FILE
#define OWN_MAIN
#include <chrono>
#include <fstream>
#include <string>

#include "harness.h"

constexpr uint32_t kPutBytes = 32;
constexpr size_t kBlockBytes = 64;

VECTOR_KERNEL put_then_quiet(GM_ADDR window, GM_ADDR input, size_t count) {
    for (size_t put = 0; put < count; ++put)
        aclshmemx_udma_put_nbi(window + put * kPutBytes, input, SCRATCH, kPutBytes, Peer());
    aclshmemx_udma_quiet(Peer());
}

void AllocateAndKeep(size_t count) {
    for (size_t made = 0; made < count; ++made) {
        void* block = nullptr;
        CHECK(aclrtMalloc(&block, kBlockBytes, ACL_MEM_MALLOC_HUGE_FIRST));
        CHECK(aclrtMemset(block, kBlockBytes, 0, kBlockBytes));
    }
}

int main(int argc, char** argv) {
    if (argc != 7) return std::puts("arguments: RANKS RANK IP_PORT puts|mallocs COUNT FILE");
    const int me = std::atoi(argv[2]);
    const size_t count = std::stoul(argv[5]);
    aclrtStream stream = nullptr;
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(me));
    CHECK(aclrtCreateStream(&stream));
    StartShmem(std::atoi(argv[1]), me, argv[3]);
    GM_ADDR input = FilledBuffer(1);
    auto window = (GM_ADDR)aclshmem_calloc(count, kPutBytes);

    const auto began = std::chrono::steady_clock::now();
    if (std::string(argv[4]) == "puts") {
        put_then_quiet<<<1, nullptr, stream>>>(window, input, count);
    } else {
        AllocateAndKeep(count);
    }
    CHECK(aclrtSynchronizeStream(stream));
    aclshmem_barrier_all();
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
    if (me == 0) std::ofstream(argv[6]) << spent.count();

    CHECK(aclshmem_finalize());
    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtResetDevice(me));
    CHECK(aclFinalize());
}
