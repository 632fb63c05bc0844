// The host reads the output without synchronising the stream.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(), 7, 256);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global(b.output), Tile(), 1024);  // error: host-race
}

void Run(Rank& rank) {
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    if (rank.buffers.fixed) CHECK(aclrtSynchronizeStream(rank.stream));
    char copy[1024];
    GM_ADDR output = rank.buffers.output;
    aclrtMemcpy(copy, 1024, output, 1024, ACL_MEMCPY_DEVICE_TO_HOST);  // error: host-race
}
