// Each pipe of a core takes its work in order, and a wait holds up only its own pipe. The scalar
// unit goes on, so later code of the same core may be what ends the wait.
#include <algorithm>

#include "checker/probe.h"
#include "simulation/cores/core.h"

namespace shmemtest::model {
namespace {

// A card's queues are finite too. The vendor does not say how long they are.
constexpr uint32_t kMostQueuedWork = 4096;

}  // namespace

void Core::stall(Pipe pipe, Stall stall) {
    stall.serial = ++stalls_made_;
    stalls_[pipe].push_back(std::move(stall));
    if (pipe == kScalar) await_stalls(pipe, nullptr);
}

void Core::queue(Pipe pipe, std::function<void()> work) {
    ++queued_work_;
    stalls_[pipe].push_back({{}, {}, 0, false, std::move(work)});
}

// Other cores call this too, so it leaves work to the core itself.
void Core::pass_ready_stalls() {
    if (runs_queued_work_) return;
    for (auto& stalls : stalls_) {
        while (!stalls.empty() && !stalls.front().work && stalls.front().try_pass())
            stalls.pop_front();
    }
}

bool Core::has_ready_work() const {
    return has_queued_work() && std::any_of(stalls_.begin(), stalls_.end(), [](const auto& stalls) {
               return !stalls.empty() && stalls.front().work;
           });
}

void Core::run_queued_work() {
    while (has_ready_work()) {
        for (auto& stalls : stalls_) {
            if (stalls.empty() || !stalls.front().work) continue;
            const std::function<void()> work = std::move(stalls.front().work);
            stalls.pop_front();
            --queued_work_;
            runs_queued_work_ = true;
            work();
            runs_queued_work_ = false;
            pass_ready_stalls();
        }
    }
}

bool Core::stays_stalled(Pipe pipe) {
    const auto& stalls = stalls_[pipe];
    run_queued_work();
    // Most waits for another core soon end, and then nothing need be queued.
    if (!stalls.empty() && queued_work_ == 0 && !stalls.front().is_within_core) {
        const Stall first = stalls.front();
        holds_work_ = true;
        wait_until([&] { return stalls.empty() || !holds_work_; }, first.waits_for, first.site);
        holds_work_ = false;
    }
    if (queued_work_ >= kMostQueuedWork) await_pipe(pipe);
    return !stalls.empty();
}

void Core::await_stalls(Pipe pipe, const char* held_call) {
    auto& stalls = stalls_[pipe];
    for (run_queued_work(); !stalls.empty(); run_queued_work()) {
        Probe* const probe = Probe::current();
        if (probe && !stalls.front().is_within_core && probe->pass_meeting()) {
            stalls.pop_front();
            pass_ready_stalls();
            continue;
        }
        // The set that this pipe waits for may be queued behind an older wait.
        Stall shown = stalls.front();
        for (const auto& others : stalls_) {
            if (queued_work_ > 0 && stalls.front().is_within_core && !others.empty() &&
                others.front().serial < shown.serial)
                shown = others.front();
        }
        if (held_call) {
            shown.waits_for.words += format(
                " (the model stops at the %s behind this wait; a card goes on, and may reach later "
                "code that ends it)",
                held_call);
        }
        const size_t waiting = stalls.size();
        wait_until([&] { return stalls.size() < waiting; }, shown.waits_for, shown.site);
    }
}

void Core::await_all_pipes() {
    for (int pipe = 0; pipe < kPipes; ++pipe) await_pipe(Pipe(pipe));
}

}  // namespace shmemtest::model
