#include "checker/core_clock.h"

#include <algorithm>

namespace shmemtest::model {

void PipeClock::join(const PipeClock& other) {
    for (int pipe = 0; pipe < kPipes; ++pipe) own[pipe] = std::max(own[pipe], other.own[pipe]);
    if (other.others.empty()) return;
    others.join(other.others);
    others.keep_small();
}

Stamp CoreClock::issue(Pipe pipe) {
    in_scalar_run_ = false;
    const Stamp stamp{core_.on(pipe), ++issued_[pipe]};
    if (pipe == kScalar) drain(kScalar);
    return stamp;
}

Stamp CoreClock::scalar_access(Pipe pipe) {
    if (!in_scalar_run_) {
        issue(kScalar);
        issue(kScalarStore);
        in_scalar_run_ = true;
    }
    return {core_.on(pipe), issued_[pipe]};
}

CoreClock::Issue CoreClock::note_issue() {
    const Issue noted{pipes_[kScalar], issued_[kScalar], issued_[kScalarStore]};
    // The work will take this tick for its own issue.
    issue(kScalar);
    return noted;
}

void CoreClock::swap(Issue& issue) {
    in_scalar_run_ = false;
    std::swap(pipes_[kScalar], issue.known);
    std::swap(issued_[kScalar], issue.tick);
    std::swap(issued_[kScalarStore], issue.store_tick);
}

bool CoreClock::knows(Pipe pipe, Stamp stamp) const {
    if (pipe == kScalarStore) pipe = kScalar;
    const PipeClock& mine = pipes_[pipe];
    const PipeClock& scalar = pipes_[kScalar];
    if (stamp.actor.same_core(core_)) {
        const Pipe from = stamp.actor.pipe();
        if (pipe == kScalar && from == kScalarStore) return true;
        if (stamp.tick <= std::max(mine.own[from], scalar.own[from])) return true;
    }
    return scalar.others.contains(stamp) || (pipe != kScalar && mine.others.contains(stamp));
}

bool CoreClock::knows_later(Pipe pipe, Stamp stamp) const {
    return pipes_[kScalar].others.contains_later(stamp) ||
           pipes_[pipe].others.contains_later(stamp);
}

PipeClock CoreClock::once_finished(Pipe pipe) {
    in_scalar_run_ = false;
    PipeClock finished;
    if (pipe == kScalar) {
        finished.own[kScalarStore] = issued_[kScalarStore];
    } else {
        finished = pipes_[pipe];
        finished.own[pipe] = issued_[pipe];
    }
    return finished;
}

void CoreClock::drain_all() {
    in_scalar_run_ = false;
    for (int pipe = kVector; pipe < kPipes; ++pipe) {
        if (!pipes_[pipe].others.empty()) acquire(kScalar, std::exchange(pipes_[pipe].others, {}));
    }
    pipes_[kScalar].own = issued_;
}

Clock CoreClock::with_own(const Ticks& own) const {
    EventSet::Run runs[kPipes];
    EventSet::Run* end = runs;
    for (int pipe = 0; pipe < kPipes; ++pipe) {
        if (own[pipe] > 0) *end++ = {core_.on(Pipe(pipe)), 1, own[pipe]};
    }
    return pipes_[kScalar].others.with(runs, end);
}

Clock CoreClock::known_with(Pipe pipe, uint64_t own_events) {
    in_scalar_run_ = false;
    Ticks own = pipes_[kScalar].own;
    for (int from = 0; from < kPipes; ++from)
        own[from] = std::max(own[from], pipes_[pipe].own[from]);
    own[pipe] = std::max(own[pipe], own_events);
    if (pipe == kScalar) own[kScalarStore] = std::max(own[kScalarStore], issued_[kScalarStore]);
    Clock clock = with_own(own);
    if (pipe != kScalar) clock.join(pipes_[pipe].others);
    return clock;
}

void CoreClock::acquire(Pipe pipe, const Clock& released) {
    pipes_[pipe].others.join(released);
    pipes_[pipe].others.keep_small();
}

void CoreClock::learn(Actor actor, uint64_t last) {
    pipes_[kScalar].others.add(actor, 1, last);
    pipes_[kScalar].others.keep_small();
}

}  // namespace shmemtest::model
