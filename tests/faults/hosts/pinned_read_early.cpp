// The host waits for the wrong stream. By then the copy has been made, but nothing says so.
// options: --schedules 1
#include "harness.h"

void Run(Rank& rank) {
    aclrtStream other;
    uint8_t* result;
    CHECK(aclrtCreateStream(&other));
    CHECK(aclrtMallocHost((void**)&result, 8192));
    aclrtMemcpyAsync(result, 8192, rank.buffers.input, 8192, ACL_MEMCPY_DEVICE_TO_HOST, other);  // error: pinned-race
    CHECK(aclrtMemsetAsync(rank.buffers.output, 64, 0, 64, rank.stream));
    CHECK(aclrtSynchronizeStream(rank.buffers.fixed ? other : rank.stream));
    CHECK(result[5000] != rank.me + 1);  // error: pinned-race
    CHECK(aclrtDestroyStream(other));
}
