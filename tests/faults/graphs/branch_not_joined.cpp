// A stream that joins a capture must be waited for by the one that began it.
#include "harness.h"

void Run(Rank& rank) {
    aclrtStream side;
    aclrtEvent event;
    aclmdlRI graph;
    CHECK(aclrtCreateStream(&side));
    CHECK(aclrtCreateEvent(&event));
    CHECK(aclmdlRICaptureBegin(rank.stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
    CHECK(aclrtRecordEvent(event, rank.stream));
    CHECK(aclrtStreamWaitEvent(side, event));
    CHECK(aclrtMemsetAsync(rank.buffers.output, 64, 1, 64, side));
    CHECK(aclrtRecordEvent(event, side));
    if (rank.buffers.fixed) CHECK(aclrtStreamWaitEvent(rank.stream, event));
    aclmdlRICaptureEnd(rank.stream, &graph);  // error: capture-misuse
    CHECK(aclrtDestroyStream(side));
}
