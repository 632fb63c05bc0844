// The host fills device memory as if it were its own.
// options: --schedules 1
#include "harness.h"

void Run(Rank& rank) {
    int32_t counts[4];
    int32_t* filled = rank.buffers.fixed ? counts : (int32_t*)rank.buffers.output;
    for (int peer = 0; peer < 4; ++peer) filled[peer] = peer;  // error: device-pointer
    CHECK(aclrtMemcpy(rank.buffers.output, 16, filled, 16, ACL_MEMCPY_HOST_TO_DEVICE));
}
