// One stream fills a pinned buffer while another sends it.
#include "harness.h"

void Run(Rank& rank) {
    void* staging;
    aclrtStream other;
    aclrtEvent filled;
    CHECK(aclrtMallocHost(&staging, 1024));
    CHECK(aclrtCreateStream(&other));
    CHECK(aclrtCreateEvent(&filled));
    aclrtMemcpyAsync(staging, 1024, rank.buffers.input, 1024, ACL_MEMCPY_DEVICE_TO_HOST, other);  // error: pinned-race
    CHECK(aclrtRecordEvent(filled, other));
    if (rank.buffers.fixed) CHECK(aclrtStreamWaitEvent(rank.stream, filled));
    aclrtMemcpyAsync(rank.buffers.output, 1024, staging, 1024, ACL_MEMCPY_HOST_TO_DEVICE, rank.stream);  // error: pinned-race
    CHECK(aclrtDestroyStream(other));
}
