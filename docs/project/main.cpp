// One rank. Arguments: RANKS RANK IP_PORT INPUT_FILE OUTPUT_FILE.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "acl/acl.h"
#include "ring.h"
#include "shmem.h"

#define CHECK(call) \
    if (const int code = (call)) return std::printf("%s returned %d\n", #call, code), 1

int main(int argc, char** argv) {
    if (argc != 6) return std::puts("arguments: RANKS RANK IP_PORT INPUT_FILE OUTPUT_FILE"), 2;
    const int rank = std::atoi(argv[2]);
    std::vector<char> data(kRingBytes);
    if (!std::ifstream(argv[4], std::ios::binary).read(data.data(), kRingBytes))
        return std::printf("cannot read %s\n", argv[4]), 1;

    aclrtStream stream = nullptr;
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(rank));
    CHECK(aclrtCreateStream(&stream));
    aclshmemx_init_attr_t attributes = {};
    attributes.my_pe = rank;
    attributes.n_pes = std::atoi(argv[1]);
    std::snprintf(attributes.ip_port, sizeof attributes.ip_port, "%s", argv[3]);
    attributes.local_mem_size = 64 << 20;
    attributes.option_attr.data_op_engine_type = ACLSHMEM_DATA_OP_UDMA;
    CHECK(aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attributes));

    void *input = nullptr, *output = nullptr, *window = aclshmem_malloc(kRingBytes);
    CHECK(aclrtMalloc(&input, kRingBytes, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMalloc(&output, kRingBytes, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemcpy(input, kRingBytes, data.data(), kRingBytes, ACL_MEMCPY_HOST_TO_DEVICE));
    ShiftRing(stream, (uint8_t*)input, (uint8_t*)window, (uint8_t*)output);
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtMemcpy(data.data(), kRingBytes, output, kRingBytes, ACL_MEMCPY_DEVICE_TO_HOST));
    std::ofstream(argv[5], std::ios::binary).write(data.data(), kRingBytes);

    CHECK(aclrtFree(input));
    CHECK(aclrtFree(output));
    aclshmem_free(window);
    CHECK(aclshmem_finalize());
    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtResetDevice(rank));
    CHECK(aclFinalize());
}
