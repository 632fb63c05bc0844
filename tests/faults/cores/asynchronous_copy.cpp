// Nothing orders a copy on one stream before a kernel on another.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    DataCopy(Tile(), Global(b.output), 1024);  // error: host-race
}

void Run(Rank& rank) {
    aclrtStream other;
    aclrtEvent filled;
    CHECK(aclrtCreateStream(&other));
    CHECK(aclrtCreateEvent(&filled));
    aclrtMemsetAsync(rank.buffers.output, 1024, 1, 1024, other);  // error: host-race
    CHECK(aclrtRecordEvent(filled, other));
    if (rank.buffers.fixed) CHECK(aclrtStreamWaitEvent(rank.stream, filled));
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtDestroyStream(other));
}
