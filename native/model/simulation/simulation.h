// The state that all ranks share, and this process's place in it.
#pragma once

#include <pthread.h>

#include <atomic>
#include <bitset>
#include <optional>

#include "checker/core_clock.h"
#include "checker/readers.h"
#include "checker/retirement.h"
#include "simulation/layout.h"
#include "simulation/settings.h"
#include "simulation/watchers.h"

namespace shmemtest::model {

enum class HostState : uint8_t { kAbsent, kExpected, kOutside, kWaiting, kReady, kGone };
// Of a host that polls: whether a core that polls has had a turn since it stood back.
enum class Pause : uint8_t { kNone, kBeforePollers, kAfterPollers };
enum class Turn : uint8_t { kNone, kRun, kDeliver, kPoll };

// A host's arguments to the collective call that it is in.
struct CollectiveCall {
    char name[32];
    char ip_port[64];
    uint64_t bytes;
    uint64_t detail;
    SiteId site;
};

struct Job;

struct Slot {
    pid_t pid = 0;
    int pe = -1;
    Job* job = nullptr;

    HostState host = HostState::kAbsent;
    bool passed_over = false;     // Kernels no longer wait for this host to block.
    bool threaded = false;        // Though one thread waits, another may yet act.
    bool abandoned_heap = false;  // It has exited without finalising SHMEM.
    SiteId exit_site = 0;
    Pause pause = Pause::kNone;
    std::atomic<uint32_t> host_bell = 0;
    CollectiveCall collective = {};

    Turn turn = Turn::kNone;
    bool has_work = false;
    bool polling = false;
    uint64_t pending_requests = 0;
    std::atomic<uint32_t> device_bell = 0;
    Watchers watchers;

    Shadow shadow;
    Outlook outlook;
    uint64_t outlook_is_wanted_in = 0;  // By a peer, in the case with this number.
};

struct Rendezvous {
    std::bitset<layout::kSlots> arrived_pes;
    std::atomic<uint64_t> generation = 0;
    Clock gathered;
    Clock result;
};

// The ranks that initialise SHMEM together. A command may run several jobs at once.
struct Job {
    uint64_t number = 0;
    char meeting_point[64] = {};
    int slot_of_pe[layout::kSlots] = {};

    Rendezvous init;
    Rendezvous host_barrier;
    Rendezvous device_barrier;
    // Ranks meet only if they agree on the members and on the team's number, as they really must.
    // The key is the start, the stride, the size and that number.
    SharedMap<std::array<int, 4>, Rendezvous> team_barriers;
    struct MpiPost* mpi_post = nullptr;
    SharedMap<uint64_t, Clock> shared_objects;
};

struct Simulation {
    explicit Simulation(uint64_t arena_bytes);

    // Seeded for each case, and drawn from only under the lock.
    uint64_t random(uint64_t bound);

    pthread_mutex_t lock;
    Arena arena;
    bool halted = false;
    bool has_rung_for_halt = false;
    // The lock's owner is doing more than scheduling, so its death would leave things half-changed.
    bool mid_change = false;

    uint64_t case_number = 0;
    uint64_t random_state = 0;
    uint64_t turns = 0;
    uint64_t order = 0;
    int64_t held_back_since_ms = 0;
    int64_t liveness_checked_ms = 0;

    uint64_t jobs_made = 0;
    Readers readers;

    int slots_used = 0;
    Slot slots[layout::kSlots];
};

struct Process {
    pid_t pid = 0;
    int slot = -1;
    int device = -1;
    bool acl_ready = false;
    bool forked = false;
    // Set from the first aclshmemx_init_attr on.
    Job* job = nullptr;

    // Set while SHMEM is initialised.
    int pe = -1;
    int pe_count = 0;
    bool udma = false;
};

inline Process process;

inline Simulation& simulation() { return *pointer_to<Simulation>(layout::kSimulation); }
inline Job& job() { return *process.job; }
inline Control& control() { return *pointer_to<Control>(layout::kControl); }
inline void note_progress() { control().progress.fetch_add(1, std::memory_order_relaxed); }
inline Slot& own_slot() { return simulation().slots[process.slot]; }
inline int rank_of(int slot) {
    return simulation().slots[slot].pe < 0 ? slot : simulation().slots[slot].pe;
}

// How many devices the model's machine has.
int device_count();
// Maps the simulation and takes a slot in it.
void attach(int device);
// Notes the status with which the program is ending.
void leave_with(int status);
// For _exit(), which runs no destructors.
[[noreturn]] void exit_at_once(int status);
// Whether a process that has not started yet may be what the others wait for. Needs the lock.
bool may_gain_ranks();
void map_shared(uint64_t address, uint64_t bytes);
void map_private(uint64_t address, uint64_t bytes);
void release_shared_pages(uint64_t address, uint64_t bytes);

// Reports a limit of the model or of the host machine, and ends the process.
[[noreturn]] void give_up(const std::string& message, const std::string& fix);
// Ends the process with the status of a broken environment, and runs nothing more.
[[noreturn]] void quit_at_once();

// Holds the simulation's lock; nests. With checks on, a device holds it for its whole turn.
class Locked {
public:
    explicit Locked(bool wanted = true);
    ~Locked();
    Locked(const Locked&) = delete;

    // Wakes the thread that sleeps on the bell, once the lock is released.
    static void ring(std::atomic<uint32_t>& bell);
    // Releases the lock until the bell rings or a tick passes. Returns whether it rang.
    static bool sleep_on(std::atomic<uint32_t>& bell, bool yields_first);

private:
    bool held_;
};

// Whether the calling thread does.
bool holds_the_lock();

}  // namespace shmemtest::model
