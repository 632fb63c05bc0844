// The host polls, in the way that $WAY names, for the end of a kernel that never ends.
#include <string>

#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmem_signal_wait_until((__gm__ int32_t*)b.window, ACLSHMEM_CMP_EQ, 1);
}

void Run(Rank& rank) {
    const std::string way = std::getenv("WAY");
    aclrtEvent done;
    aclrtStreamStatus busy;
    aclrtEventRecordedStatus reached;
    int32_t word;
    GM_ADDR flag = rank.buffers.output;
    CHECK(aclrtCreateEvent(&done));
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtRecordEvent(done, rank.stream));
    for (uint64_t looks = 0;; ++looks) {
        if (way == "stream") aclrtStreamQuery(rank.stream, &busy);                       // stream
        if (way == "event") aclrtQueryEventStatus(done, &reached);                       // event
        if (way == "memory") aclrtMemcpy(&word, 4, flag, 4, ACL_MEMCPY_DEVICE_TO_HOST);  // memory
        if (looks == 10) std::fclose(std::fopen("polled", "w"));
    }
}
