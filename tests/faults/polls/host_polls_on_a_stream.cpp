// A host that fetches a flag through a stream must come back until it is set.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    RAISE(b.window, 1);  // error: host-race
}

void Run(Rank& rank) {
    aclrtStream side;
    int32_t* flag;
    CHECK(aclrtCreateStream(&side));
    CHECK(aclrtMallocHost((void**)&flag, 4));
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    do {
        aclrtMemcpyAsync(flag, 4, rank.buffers.window, 4, ACL_MEMCPY_DEVICE_TO_HOST, side);  // error: host-race
        CHECK(aclrtSynchronizeStream(side));
    } while (rank.buffers.fixed && *flag == 0);
    CHECK(aclrtFreeHost(flag));
    CHECK(aclrtDestroyStream(side));
}
