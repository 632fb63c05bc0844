#include "checker/core_clock.h"

#include <algorithm>

namespace shmemtest::model {

void PipeClock::join(const PipeClock& other) {
    for (int lane = 0; lane < kLanes; ++lane) own[lane] = std::max(own[lane], other.own[lane]);
    if (!other.others.empty()) others.join(other.others);
}

Stamp CoreClock::issue(Lane lane) {
    in_scalar_run_ = false;
    const Stamp stamp{core_.on(lane), ++issued_[lane]};
    if (lane == kScalar) drain(kScalar);
    return stamp;
}

Stamp CoreClock::scalar_access(Lane lane) {
    if (!in_scalar_run_) {
        issue(kScalar);
        issue(kScalarStore);
        in_scalar_run_ = true;
    }
    return {core_.on(lane), issued_[lane]};
}

bool CoreClock::knows(Lane lane, Stamp stamp) const {
    if (lane == kScalarStore) lane = kScalar;
    const PipeClock& pipe = pipes_[lane];
    const PipeClock& scalar = pipes_[kScalar];
    if (stamp.actor.same_core(core_)) {
        const Lane from = stamp.actor.lane();
        if (lane == kScalar && from == kScalarStore) return true;
        if (stamp.tick <= std::max(pipe.own[from], scalar.own[from])) return true;
    }
    return scalar.others.contains(stamp) || (lane != kScalar && pipe.others.contains(stamp));
}

bool CoreClock::knows_later(Lane lane, Stamp stamp) const {
    return pipes_[kScalar].others.contains_later(stamp) ||
           pipes_[lane].others.contains_later(stamp);
}

PipeClock CoreClock::once_finished(Lane lane) {
    in_scalar_run_ = false;
    PipeClock finished;
    if (lane == kScalar) {
        finished.own[kScalarStore] = issued_[kScalarStore];
    } else {
        finished = pipes_[lane];
        finished.own[lane] = issued_[lane];
    }
    return finished;
}

void CoreClock::drain_all() {
    in_scalar_run_ = false;
    for (int lane = kVector; lane < kLanes; ++lane) {
        pipes_[kScalar].others.join(std::exchange(pipes_[lane].others, {}));
    }
    pipes_[kScalar].own = issued_;
}

Clock CoreClock::known(Lane lane) {
    in_scalar_run_ = false;
    Clock clock = pipes_[kScalar].others;
    if (lane != kScalar) clock.join(pipes_[lane].others);
    for (int from = 0; from < kLanes; ++from) {
        clock.add(core_.on(Lane(from)), 1,
                  std::max(pipes_[lane].own[from], pipes_[kScalar].own[from]));
    }
    if (lane == kScalar) clock.add(core_.on(kScalarStore), 1, issued_[kScalarStore]);
    return clock;
}

Clock CoreClock::release(Lane lane) {
    Clock clock = known(lane);
    clock.add(core_.on(lane), 1, issued_[lane]);
    return clock;
}

}  // namespace shmemtest::model
