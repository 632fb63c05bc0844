#include "checker/core_clock.h"

#include <algorithm>

namespace shmemtest::model {

void PipeClock::join(const PipeClock& other) {
    for (int pipe = 0; pipe < kPipes; ++pipe) own[pipe] = std::max(own[pipe], other.own[pipe]);
    if (!other.others.empty()) others.join(other.others);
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
        pipes_[kScalar].others.join(std::exchange(pipes_[pipe].others, {}));
    }
    pipes_[kScalar].own = issued_;
}

Clock CoreClock::known(Pipe pipe) {
    in_scalar_run_ = false;
    Clock clock = pipes_[kScalar].others;
    if (pipe != kScalar) clock.join(pipes_[pipe].others);
    for (int from = 0; from < kPipes; ++from) {
        clock.add(core_.on(Pipe(from)), 1,
                  std::max(pipes_[pipe].own[from], pipes_[kScalar].own[from]));
    }
    if (pipe == kScalar) clock.add(core_.on(kScalarStore), 1, issued_[kScalarStore]);
    return clock;
}

Clock CoreClock::release(Pipe pipe) {
    Clock clock = known(pipe);
    clock.add(core_.on(pipe), 1, issued_[pipe]);
    return clock;
}

}  // namespace shmemtest::model
