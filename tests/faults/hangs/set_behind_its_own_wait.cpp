// On a 950, one pipe may wait for another core while a second pipe gives that core what it needs.
// The same pipe cannot do both.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    GM_ADDR mine = b.window + 512 * GetBlockIdx();
    GM_ADDR other = b.window + 512 * (1 - GetBlockIdx());
    DataCopy(Tile(), Global(b.input), 512);
    PipeBarrier<PIPE_ALL>();

    CrossCoreWaitFlag<0, PIPE_MTE2>(3);  // error: cross-core-wait
    DataCopy(Tile(512), Global(other), 512);
    DataCopy(Global(mine), Tile(), 512);
    b.fixed ? CrossCoreSetFlag<0, PIPE_MTE3>(3) : CrossCoreSetFlag<0, PIPE_MTE2>(3);

    Order<HardEvent::MTE2_MTE3>();
    DataCopy(Global(b.output + 512 * GetBlockIdx()), Tile(512), 512);
}

void Run(Rank& rank) {
    kernel<<<2, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtSynchronizeStream(rank.stream));
    char result[1024];
    CHECK(aclrtMemcpy(result, sizeof result, rank.buffers.output, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST));
    for (const char byte : result) CHECK(byte != rank.me + 1);
}
