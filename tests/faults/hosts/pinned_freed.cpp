// aclrtFreeHost waits for no copy.
// options: --schedules 1
#include "harness.h"

void Run(Rank& rank) {
    void* staging;
    aclrtEvent sent;
    CHECK(aclrtMallocHost(&staging, 1024));
    CHECK(aclrtCreateEvent(&sent));
    aclrtMemcpyAsync(rank.buffers.output, 1024, staging, 1024, ACL_MEMCPY_HOST_TO_DEVICE, rank.stream);  // error: pinned-race
    CHECK(aclrtRecordEvent(sent, rank.stream));
    if (rank.buffers.fixed) CHECK(aclrtSynchronizeEvent(sent));
    aclrtFreeHost(staging);  // error: pinned-race
}
