// A helper would release the kernel, but is itself told to only once the kernel has ended.
// options: --schedules 1
#include <chrono>
#include <future>
#include <thread>

#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    aclshmem_signal_wait_until((__gm__ int32_t*)b.window, ACLSHMEM_CMP_EQ, 1);  // error: signal-wait
}

void Run(Rank& rank) {
    std::promise<void> go;
    std::thread helper([&, told = go.get_future()] {
        told.wait();
        // Longer than the model takes to call a deadlock.
        std::this_thread::sleep_for(std::chrono::milliseconds(400));
        const int32_t one = 1;
        CHECK(aclrtSetDevice(rank.me));
        CHECK(aclrtMemcpy(rank.buffers.window, 4, &one, 4, ACL_MEMCPY_HOST_TO_DEVICE));
    });
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    if (rank.buffers.fixed) go.set_value();
    CHECK(aclrtSynchronizeStream(rank.stream));
    if (!rank.buffers.fixed) go.set_value();
    helper.join();
}
