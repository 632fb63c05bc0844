// A host's copy is a result, so not a byte of it may be unwritten, or be made from what was.
#include "harness.h"

VECTOR_KERNEL kernel(GM_ADDR result) {
    Duplicate(Tile(), uint8_t(1), 63);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Global(result), Tile(), 64);  // error: never-written
}

void Run(Rank& rank) {
    char seen[1024];
    const int past = rank.buffers.fixed ? 0 : 1;
    GM_ADDR buffer = (GM_ADDR)aclshmem_malloc(1024);
    CHECK(aclrtMemset(buffer, 512, 0, 512));
    aclrtMemcpy(seen, 1024, buffer, 512 + past, ACL_MEMCPY_DEVICE_TO_HOST);  // error: never-written
    kernel<<<1, nullptr, rank.stream>>>(buffer);
    CHECK(aclrtSynchronizeStream(rank.stream));
    aclrtMemcpy(seen, 1024, buffer, 63 + past, ACL_MEMCPY_DEVICE_TO_HOST);  // error: never-written
}
