// The simulation's lock, and sleeping and waking across processes.
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>

#include "simulation/journal.h"
#include "simulation/processes/crash.h"
#include "simulation/simulation.h"

namespace shmemtest::model {
namespace {

// How often a sleeper looks for dead peers and for lost patience.
// In a large run the sleepers take longer naps, or they would leave no time to those who work.
timespec tick() {
    const int milliseconds = 100 * (1 + (simulation().slots_used - 1) / 64);
    return {milliseconds / 1000, milliseconds % 1000 * 1'000'000};
}

// Waking an idle CPU takes about as long as this, and yielding starves nobody.
constexpr std::chrono::microseconds kYieldTime{100};

thread_local int depth = 0;
// Small, because a library that is loaded late has little room for each thread.
thread_local std::atomic<uint32_t>* bells_to_ring[128];
thread_local size_t bell_count = 0;

void wake(std::atomic<uint32_t>* bell) {
    syscall(SYS_futex, bell, FUTEX_WAKE, INT32_MAX, nullptr, nullptr, 0);
}

void acquire() {
    if (pthread_mutex_lock(&simulation().lock) != EOWNERDEAD) return;
    pthread_mutex_consistent(&simulation().lock);
    if (simulation().mid_change && !std::exchange(simulation().halted, true))
        journal(R"({"type":"halted"})");
}

// The launcher is about to kill the sleepers, so they must send on their output now.
void ring_for_halt() {
    for (int slot = 0; slot < simulation().slots_used; ++slot) {
        Locked::ring(simulation().slots[slot].host_bell);
        Locked::ring(simulation().slots[slot].device_bell);
    }
}

// Waking after the release keeps the woken from running straight into the lock.
void release() {
    flush_journal();
    if (simulation().halted && !std::exchange(simulation().has_rung_for_halt, true))
        ring_for_halt();
    simulation().mid_change = false;
    pthread_mutex_unlock(&simulation().lock);
    while (bell_count > 0) wake(bells_to_ring[--bell_count]);
}

[[noreturn]] void sleep_until_killed() {
    release();
    flush_last_output();
    for (;;) pause();
}

}  // namespace

Locked::Locked(bool wanted) : held_(wanted) {
    if (!held_ || depth++ > 0) return;
    acquire();
    if (simulation().halted) sleep_until_killed();
}

Locked::~Locked() {
    if (held_ && --depth == 0) release();
}

bool holds_the_lock() { return depth > 0; }

void Locked::ring(std::atomic<uint32_t>& bell) {
    ++bell;
    if (bell_count == std::size(bells_to_ring)) wake(bells_to_ring[--bell_count]);
    bells_to_ring[bell_count++] = &bell;
}

bool Locked::sleep_on(std::atomic<uint32_t>& bell, bool yields_first) {
    const uint32_t heard = bell;
    const timespec longest = tick();
    release();
    if (yields_first) {
        const auto until = std::chrono::steady_clock::now() + kYieldTime;
        while (bell == heard && std::chrono::steady_clock::now() < until) sched_yield();
    }
    if (bell == heard) syscall(SYS_futex, &bell, FUTEX_WAIT, heard, &longest, nullptr, 0);
    if (bell == heard) flush_output();
    acquire();
    if (simulation().halted) sleep_until_killed();
    return bell != heard;
}

}  // namespace shmemtest::model
