// A graph with a second branch, captured once and replayed on two streams.
#include "expect.h"

VECTOR_KERNEL add(GM_ADDR word, int amount) { *(__gm__ int32_t*)word += amount; }

int Read(GM_ADDR word) {
    int value = -1;
    CHECK(aclrtMemcpy(&value, 4, word, 4, ACL_MEMCPY_DEVICE_TO_HOST));
    return value;
}

aclmdlRICaptureStatus StatusOf(aclrtStream stream) {
    aclmdlRICaptureStatus status;
    CHECK(aclmdlRICaptureGetInfo(stream, &status, nullptr));
    return status;
}

void Run(Rank& rank) {
    GM_ADDR first = rank.buffers.output;
    GM_ADDR second = first + 512;
    aclrtStream main = rank.stream, side;
    aclrtEvent event;
    aclmdlRI graph;
    int* pinned;
    CHECK(aclrtCreateStream(&side));
    CHECK(aclrtCreateEvent(&event));
    CHECK(aclrtMallocHost((void**)&pinned, 4));

    int amount = 2;
    CHECK(aclmdlRICaptureBegin(main, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    CHECK(aclrtMemcpyAsync(second, 4, pinned, 4, ACL_MEMCPY_HOST_TO_DEVICE, main));
    CHECK(aclrtRecordEvent(event, main));
    CHECK(aclrtStreamWaitEvent(side, event));
    EXPECT(StatusOf(side) == ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
    add<<<1, nullptr, main>>>(first, amount);
    add<<<1, nullptr, side>>>(second, 100);
    CHECK(aclrtRecordEvent(event, side));
    CHECK(aclrtStreamWaitEvent(main, event));
    add<<<1, nullptr, main>>>(second, 1000);
    aclshmemx_barrier_all_on_stream(main);
    CHECK(aclmdlRICaptureEnd(main, &graph));
    EXPECT(StatusOf(side) == ACL_MODEL_RI_CAPTURE_STATUS_NONE);
    CHECK(aclrtSynchronizeDevice());
    EXPECT(Read(first) == 0);

    // A replay reads memory afresh, but keeps the kernels' arguments.
    for (int replay = 1; replay <= 3; ++replay) {
        *pinned = amount = 10 * replay;
        CHECK(aclmdlRIExecuteAsync(graph, replay == 2 ? side : main));
        CHECK(aclrtSynchronizeStream(replay == 2 ? side : main));
        EXPECT(Read(first) == 2 * replay && Read(second) == 1100 + 10 * replay);
    }
    CHECK(aclmdlRIDestroy(graph));
    CHECK(aclrtDestroyStream(side));
    std::puts("finished");
}
