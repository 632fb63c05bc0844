// A wait holds up only its own pipe, so its set may come later in the source. What is queued behind
// it follows that set, and nothing that the scalar unit learns meanwhile.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    for (int round = 0; round < 3; ++round) {
        WaitFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
        DataCopy(Global(b.output + 512 * round), Tile(), 512);  // error: pipe-race
        SetFlag<HardEvent::MTE3_MTE2>(EVENT_ID0);

        DataCopy(Tile(), Global(b.input), 256);
        if (!b.fixed) SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
        DataCopy(Tile(256), Global(b.input), 256);  // error: pipe-race
        if (b.fixed) SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
        Order<HardEvent::MTE2_S>();
        WaitFlag<HardEvent::MTE3_MTE2>(EVENT_ID0);
    }
}

void Run(Rank& rank) {
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtSynchronizeStream(rank.stream));
    char result[1536];
    CHECK(aclrtMemcpy(result, sizeof result, rank.buffers.output, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST));
    for (const char byte : result) CHECK(rank.buffers.fixed && byte != rank.me + 1);
}
