// Double buffering that fills the half which is still being sent. Both halves share a page.
// options: --schedules 1
#include "harness.h"

void Run(Rank& rank) {
    uint8_t* halves;
    CHECK(aclrtMallocHost((void**)&halves, 512));
    std::memset(halves, 1, 256);
    aclrtMemcpyAsync(rank.buffers.output, 256, halves, 256, ACL_MEMCPY_HOST_TO_DEVICE, rank.stream);  // error: pinned-race
    for (int at = 256; at < 512; ++at) halves[at] = halves[at - 256] + 1;
    std::memset(halves + (rank.buffers.fixed ? 256 : 255), 3, 100);  // error: pinned-race
    CHECK(aclrtSynchronizeStream(rank.stream));
    CHECK(halves[511] != 2);
    halves[0] = 4;
    CHECK(aclrtFreeHost(halves));
}
