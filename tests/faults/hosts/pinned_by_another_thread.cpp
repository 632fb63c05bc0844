// One thread has waited for the copy. That tells the other nothing.
// options: --schedules 1
#include <unistd.h>

#include <thread>

#include "harness.h"

void Run(Rank& rank) {
    uint8_t* result;
    CHECK(aclrtMallocHost((void**)&result, 64));
    std::thread fetcher([&] {
        CHECK(aclrtSetDevice(rank.me));
        aclrtMemcpyAsync(result, 64, rank.buffers.input, 64, ACL_MEMCPY_DEVICE_TO_HOST, rank.stream);  // error: pinned-race
        CHECK(aclrtSynchronizeStream(rank.stream));
    });
    rank.buffers.fixed ? fetcher.join() : (void)usleep(700000);
    std::printf("%d\n", result[0]);  // error: pinned-race
    if (!rank.buffers.fixed) fetcher.join();
}
