// One thread fills some device memory, and another then fetches it. `Ordered` has every way of
// making that safe. `Unordered` has those that only seem to, each with its own lines.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "harness.h"

uint8_t fetched[8192];

#define FILL aclrtMemset(bytes, 8192, 1, 8192)
#define FETCH aclrtMemcpy(fetched, 8192, bytes, 8192, ACL_MEMCPY_DEVICE_TO_HOST)
// The second goes late, so that it never has to wait.
#define THREADS(first, second)           \
    {                                    \
        GM_ADDR bytes = FilledBuffer(0); \
        std::thread one([&] { first; }); \
        std::thread two([&] {            \
            usleep(20000);               \
            second;                      \
        });                              \
        one.join();                      \
        two.join();                      \
    }

void Ordered() {
    std::mutex mutex;
    THREADS(std::lock_guard guard(mutex); FILL, std::lock_guard guard(mutex); FETCH);
    std::shared_mutex shared;
    THREADS(std::unique_lock guard(shared); FILL, std::shared_lock guard(shared); FETCH);
    THREADS(std::shared_lock guard(shared); FETCH, std::unique_lock guard(shared); FILL);

    std::condition_variable changed;
    bool filled = false;
    THREADS(std::unique_lock guard(mutex); changed.wait(guard, [&] { return filled; }); guard.unlock(); FETCH, FILL; std::lock_guard guard(mutex); filled = true;
            changed.notify_one());

    std::promise<void> early, late;
    THREADS(FILL; early.set_value(), early.get_future().get(); FETCH);
    THREADS(late.get_future().get(); FETCH, FILL; late.set_value());
    THREADS(std::async(std::launch::async, [&] { FILL; }).get(); FETCH, );

    std::atomic<int> step = 0;
    THREADS(FILL; step = 1, while (step != 1) usleep(100); FETCH);
    THREADS(FILL; std::atomic_thread_fence(std::memory_order_release); step.store(2, std::memory_order_relaxed), while (step.load(std::memory_order_relaxed) != 2) usleep(100);
            std::atomic_thread_fence(std::memory_order_acquire); FETCH);

    std::once_flag once;
    THREADS(std::call_once(once, [&] { FILL; }), std::call_once(once, [&] { FILL; }); FETCH);
    const auto prepare = [](GM_ADDR bytes) { [[maybe_unused]] static const int done = FILL; };
    THREADS(prepare(bytes), prepare(bytes); FETCH);

    sem_t posted;
    sem_init(&posted, 0, 0);
    THREADS(FILL; sem_post(&posted), sem_wait(&posted); FETCH);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, 2);
    THREADS(FILL; pthread_barrier_wait(&barrier), pthread_barrier_wait(&barrier); FETCH);
    int ends[2];
    char token = 0;
    CHECK(pipe(ends));
    THREADS(FILL; CHECK(write(ends[1], "x", 1) != 1), CHECK(read(ends[0], &token, 1) != 1); FETCH);

    // Through a thread that never calls ACL, and through more threads than the model has names for.
    THREADS(FILL; sem_post(&posted), std::thread([&] { sem_wait(&posted); }).join(); FETCH);
    GM_ADDR bytes = FilledBuffer(0);
    for (int count = 0; count < 300; ++count) std::thread([&] { FILL; }).join();
}

void Unordered() {
    THREADS(FILL, FETCH);  // error: host-race
    std::mutex mine, yours;
    THREADS(std::lock_guard guard(mine); FILL, std::lock_guard guard(yours); FETCH);  // error: host-race
    THREADS(mine.lock(); mine.unlock(); FILL, mine.lock(); mine.unlock(); FETCH);     // error: host-race
    std::shared_mutex shared;
    THREADS(std::shared_lock guard(shared); FILL, std::shared_lock guard(shared); FETCH);  // error: host-race
    std::promise<void> promise;
    THREADS(promise.set_value(); FILL, promise.get_future().get(); FETCH);  // error: host-race
    std::atomic<int> calls = 0;
    THREADS(FILL; calls.fetch_add(1, std::memory_order_relaxed), calls.fetch_add(1, std::memory_order_relaxed); FETCH);  // error: host-race
    GM_ADDR bytes = FilledBuffer(0);
    auto task = std::async(std::launch::async, [&] { FILL; });  // error: host-race
    usleep(20000);
    FETCH;  // error: host-race
}

void Run(Rank& rank) { rank.buffers.fixed ? Ordered() : Unordered(); }
