// One core of a running kernel: a fiber, its on-chip memory, and what it waits for.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "checker/scalar_cache.h"
#include "model/launch.h"
#include "simulation/cores/core_part.h"
#include "simulation/cores/fiber.h"
#include "simulation/cores/looping.h"
#include "simulation/simulation.h"
#include "simulation/sites.h"
#include "simulation/status.h"

namespace shmemtest::model {

struct Launch;

// A wait that holds up one pipe, or work that is queued behind one.
struct Stall {
    std::function<bool()> try_pass;
    WaitFor waits_for;
    SiteId site;
    bool is_within_core = false;  // Only this core can end the wait.
    std::function<void()> work = {};
    uint64_t serial = 0;
};

class Core {
public:
    enum class State { kRunnable, kWaiting, kPolling, kReturned };

    Core(int stream, CoreKind kind, int index);

    // For the device thread.
    void start(Launch& launch, KernelEntry entry);
    bool can_run() const {
        return state_ == State::kRunnable ||
               (state_ == State::kWaiting && ((*ready_)() || has_ready_work()));
    }
    void resume();
    void retire();
    State state() const { return state_; }
    // Whether it would go on, if nothing else in the simulation could.
    bool stands_back() const { return state_ == State::kPolling || holds_work_; }
    void end_polling_pause();

    // For the core itself. The condition is tested outside the fiber too, so it must only look.
    void wait_until(const std::function<bool()>& ready, const WaitFor& waits_for, SiteId site);
    // The same, at a barrier of cores.
    void meet(const std::function<bool()>& ready, const WaitFor& waits_for, SiteId site);
    void update_wait(const WaitFor& waits_for, SiteId site) {
        publish(Activity::kWaiting, waits_for, site);
    }
    // With checks on, sometimes lets another core go first.
    void maybe_switch();
    // Counts an event, so that endless and polling loops give way to the other cores.
    void count_step(uint64_t global_read = 0, uint64_t bytes = 0) {
        if (global_read != 0) note_global_read(global_read, bytes);
        if (++steps_ >= kStepsPerTurn) pause_loop(0, 0);
    }

    // With checks on, time passes by events, so that a seed replays and a slow run times nothing
    // out.
    int64_t nanoseconds();

    // These are defined in pipe_queues.cpp.
    void stall(Pipe pipe, Stall stall);
    void pass_ready_stalls();
    // Returns false once the pipe is free, or true if new work for it must go to queue().
    bool must_queue(Pipe pipe) { return is_stalled(pipe) && stays_stalled(pipe); }
    void queue(Pipe pipe, std::function<void()> work);
    bool has_queued_work() const { return queued_work_ > 0 && !runs_queued_work_; }
    // Whether some work that it has issued is still to be done, or is being done late.
    bool has_delayed_work() const { return queued_work_ > 0 || runs_queued_work_; }
    // `held_call` is one that a card would queue, while the model's scalar unit stops at it.
    void await_pipe(Pipe pipe, const char* held_call = nullptr) {
        if (is_stalled(pipe)) await_stalls(pipe, held_call);
    }
    void await_all_pipes();
    bool is_stalled(Pipe pipe) const { return !stalls_[pipe].empty() && !runs_queued_work_; }

    bool has_pipe(Pipe pipe) const;
    template <class Part>
    Part& part() {
        const size_t index = CorePart::kIndex<Part>;
        CorePart* found = index < part_by_index_.size() ? part_by_index_[index] : nullptr;
        return *static_cast<Part*>(found ? found : add_part(index, std::make_unique<Part>()));
    }

    bool is_vector() const { return kind == CoreKind::kVector; }
    Launch& launch() const { return *launch_; }
    const Module& module() const { return *module_; }
    SiteId site(const char* call) const {
        return host_site_ ? host_site_ : kernel_site(call, *module_, stack_, stack_ + kStackBytes);
    }
    bool on_stack(uint64_t address) const { return address - stack_ < kStackBytes; }
    uint64_t stack_end() const { return stack_ + kStackBytes; }
    bool owns(uint64_t address) const { return address - local_base < layout::kCoreSpan; }
    // This core, or another of its kernel, whose on-chip memory holds the address. Null if none.
    Core* holder_of(uint64_t address);
    uint64_t base_of(Store store) const {
        return local_base + static_cast<int>(store) * kStoreSpan;
    }
    std::string describe_local(uint64_t address, uint64_t bytes) const;

    const CoreKind kind;
    const int index;
    const uint64_t local_base;

    CoreClock clock;
    Shadow local_shadow;
    ScalarCache cache;
    LastEdge last_edge;
    Looping looping;
    Reader& reader;

    // For the report of a hang.
    uint32_t barriers_passed = 0;
    uint32_t flags_set = 0;  // A bit for each id of a cross-core flag.

private:
    static constexpr uint64_t kStackBytes = 1 << 20;
    static constexpr uint64_t kStoreSpan = 1 << 20;
    static constexpr uint32_t kStepsPerTurn = 1 << 18;

    static void run_kernel();
    CorePart* add_part(size_t index, std::unique_ptr<CorePart> part);
    void suspend(State state);
    void await_stalls(Pipe pipe, const char* held_call);
    bool stays_stalled(Pipe pipe);
    bool has_ready_work() const;
    void run_queued_work();
    void note_global_read(uint64_t address, uint64_t bytes);
    void pause_loop(uint64_t polled, uint64_t bytes);
    void publish(Activity activity, const WaitFor& what, SiteId site);

    const int status_entry_;
    std::string status_prefix_;
    int status_rank_ = -1;
    // Unmapped space lies below the stack, so an overflow is a crash and not a corruption.
    const uint64_t stack_ = local_base + layout::kCoreSpan - kStackBytes;
    Fiber fiber_{pointer_to(stack_), kStackBytes, run_kernel};
    State state_ = State::kReturned;
    const std::function<bool()>* ready_ = nullptr;
    std::array<std::deque<Stall>, kPipes> stalls_;
    uint64_t stalls_made_ = 0;
    uint32_t queued_work_ = 0;
    bool holds_work_ = false;
    bool runs_queued_work_ = false;

    std::vector<std::unique_ptr<CorePart>> parts_;  // In the order of their first use.
    std::vector<CorePart*> part_by_index_;
    Launch* launch_ = nullptr;
    KernelEntry entry_ = nullptr;
    const Module* module_ = nullptr;
    SiteId host_site_ = 0;  // Set in a kernel of SHMEM's own, which has no lines of the user's.

    uint32_t steps_ = 0;
    uint32_t turns_passed_up_ = 0;
    uint32_t idle_pauses_ = 0;
    bool pauses_to_poll_ = false;
    int64_t nanoseconds_ = 0;
};

// Null on host threads. The fixed model of access makes this one load in the hooks.
inline thread_local Core* current_core __attribute__((tls_model("initial-exec"))) = nullptr;

}  // namespace shmemtest::model
