// Two threads launch on streams of their own. A sleep keeps them apart, and orders nothing.
// options: --schedules 1
#include <chrono>
#include <thread>

#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(), 7, 256);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global(b.output), Tile(), 1024);  // error: memory-race
}

void Work(Rank rank, int pauseMs) {
    std::this_thread::sleep_for(std::chrono::milliseconds(pauseMs));
    CHECK(aclrtSetDevice(rank.me));
    CHECK(aclrtCreateStream(&rank.stream));
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtDestroyStream(rank.stream));
}

void Run(Rank& rank) {
    std::thread first(Work, rank, 0);
    if (rank.buffers.fixed) first.join();
    std::thread second(Work, rank, 100);
    if (!rank.buffers.fixed) first.join();
    second.join();
}
