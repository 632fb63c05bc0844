#include "simulation/simulation.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "simulation/journal.h"
#include "simulation/processes/crash.h"
#include "simulation/processes/departure.h"
#include "simulation/processes/jobs.h"
#include "simulation/processes/presence.h"
#include "simulation/scheduler.h"
#include "simulation/simulation_file.h"
#include "simulation/status.h"

namespace shmemtest::model {
namespace {

int exit_status = 0;

int choose_slot(int device) {
    if (settings().launched_ranks > 0 && !process.forked) return settings().launched_as;
    for (int step = 0; step < 2 * layout::kSlots; ++step) {
        if (step == layout::kSlots) reclaim_slots();
        const int slot = (device + step) % layout::kSlots;
        if (simulation().slots[slot].host == HostState::kAbsent) return slot;
    }
    give_up(format("more than %d processes use a device at once", layout::kSlots),
            "use fewer ranks");
}

// As a library's destructor, this follows the program's own, which may still call SHMEM.
__attribute__((destructor)) void leave() {
    // The child of a vfork() sees its parent's slot.
    if (process.slot < 0 || own_slot().pid != getpid()) return;
    Locked locked;
    settle_all_reads(process.slot);
    announce_exit(exit_status);
    if (exit_status == 0) check_departure();
    flush_repeats();
    mark_gone(process.slot);
    dispatch();
}

__attribute__((constructor)) void on_load() {
    // A hung rank is killed, and what it had printed must not die in its buffer.
    setvbuf(stdout, nullptr, _IOLBF, 0);
    process.pid = getpid();
    watch_for_early_failure();
    std::at_quick_exit(leave);
    pthread_atfork(nullptr, nullptr, [] {
        process.pid = getpid();
        process.forked = true;
        process.slot = process.device = process.pe = -1;
    });
}

}  // namespace

Simulation::Simulation(uint64_t arena_bytes) : arena(pointer_to(layout::kArena), arena_bytes) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    if (pthread_mutex_init(&lock, &attributes) != 0) {
        // qemu-user has no robust mutexes. A rank that dies holding this one falls to the timeout.
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_STALLED);
        pthread_mutex_init(&lock, &attributes);
    }
    slots_used = settings().launched_ranks;
    for (int slot = 0; slot < slots_used; ++slot) slots[slot].host = HostState::kExpected;
}

uint64_t Simulation::random(uint64_t bound) {
    uint64_t bits = random_state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits ^ bits >> 31) % bound;
}

int device_count() {
    // Programs ask about every device, so a small run is not shown all that there could be.
    if (!is_launched() || settings().launched_ranks == 0 || process.forked) return layout::kSlots;
    return std::max<int>(settings().launched_ranks, layout::kWideSlots);
}

void attach(int device) {
    if (is_simulation_open()) {
        give_up("a process forked after aclrtSetDevice uses a device",
                "fork the ranks before any ACL call");
    }
    open_simulation();
    // Before the lock, which a halted simulation never gives back.
    announce_arrival();
    Locked locked;
    process.slot = choose_slot(device);
    own_slot().pid = getpid();
    own_slot().host = HostState::kOutside;
    simulation().slots_used = std::max(simulation().slots_used, process.slot + 1);
    publish_host_status(process.slot, Activity::kOutside);
    if (settings().whole_program) journal(format(R"({"type":"seated","slot":%d})", process.slot));
    note_progress();
    report_crashes();
    on_exit([](int status, void*) { leave_with(status); }, nullptr);
}

void leave_with(int status) {
    if (getpid() != process.pid) return;
    exit_status = status & 0xff;
    if (process.slot < 0) announce_exit(exit_status);
}

void exit_at_once(int status) {
    leave_with(status);
    leave();
    _exit(status);
}

void give_up(const std::string& message, const std::string& fix) {
    report({rule::kModelLimit, message, fix, {}});
    quit_at_once();
}

void quit_at_once() {
    flush_output();
    for (;;) syscall(SYS_exit_group, 4);
}

Arena& arena() { return simulation().arena; }

void arena_exhausted() {
    give_up(format("checking stopped: the checker's state outgrew its %lu KiB",
                   settings().checker_bytes >> 10),
            "use a smaller case, or raise SHMEMTEST_CHECKER_MEMORY");
}

}  // namespace shmemtest::model
