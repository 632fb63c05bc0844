// Nothing runs during a capture, so there is nothing to wait for or to read back.
#include "harness.h"

void Run(Rank& rank) {
    const Buffers& b = rank.buffers;
    aclmdlRI graph;
    int word;
    CHECK(aclmdlRICaptureBegin(rank.stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    CHECK(aclrtMemcpyAsync(b.output, 4, b.input, 4, ACL_MEMCPY_DEVICE_TO_DEVICE, rank.stream));
    if (b.fixed) {
        CHECK(aclmdlRICaptureEnd(rank.stream, &graph));
        CHECK(aclmdlRIExecuteAsync(graph, rank.stream));
    }
    aclrtSynchronizeStream(rank.stream);                            // error: capture-misuse
    aclrtMemcpy(&word, 4, b.output, 4, ACL_MEMCPY_DEVICE_TO_HOST);  // error: capture-misuse
    if (!b.fixed) CHECK(aclmdlRICaptureEnd(rank.stream, &graph));
    CHECK(aclmdlRIDestroy(graph));
}
