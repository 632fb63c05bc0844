#include "checker/clock.h"

#include <algorithm>

namespace shmemtest::model {

SharedVector<EventSet::Run>::const_iterator EventSet::first_reaching(Stamp stamp) const {
    return std::partition_point(runs_.begin(), runs_.end(), [&](const Run& run) {
        return run.actor == stamp.actor ? run.last < stamp.tick : run.actor < stamp.actor;
    });
}

bool EventSet::contains(Stamp stamp) const {
    const auto run = first_reaching(stamp);
    return run != runs_.end() && run->actor == stamp.actor && run->first <= stamp.tick;
}

bool EventSet::contains_later(Stamp stamp) const {
    const auto run = first_reaching({stamp.actor, stamp.tick + 1});
    return run != runs_.end() && run->actor == stamp.actor;
}

void EventSet::add(Actor actor, uint64_t first, uint64_t last) {
    if (first > last) return;
    const Run run{actor, first, last};
    runs_.insert(std::upper_bound(runs_.begin(), runs_.end(), run), run);
    coalesce();
}

void EventSet::join(const EventSet& other) {
    if (other.empty()) return;
    SharedVector<Run> both(runs_.size() + other.runs_.size());
    std::merge(runs_.begin(), runs_.end(), other.runs_.begin(), other.runs_.end(), both.begin());
    runs_.swap(both);
    coalesce();
}

void EventSet::coalesce() {
    auto kept = runs_.begin();
    for (auto run = kept + 1; run != runs_.end(); ++run) {
        if (run->actor == kept->actor && run->first <= kept->last + 1) {
            kept->last = std::max(kept->last, run->last);
        } else {
            *++kept = *run;
        }
    }
    runs_.erase(kept + 1, runs_.end());
    if (runs_.back().actor.is_units()) drop_units_of_whole_writes();
}

void EventSet::drop_units_of_whole_writes() {
    // The runs that contains() looks for lie before all that move.
    const auto is_implied = [&](const Run& run) {
        return run.actor.is_units() && contains({run.actor.whole(), run.first >> kUnitBits}) &&
               contains({run.actor.whole(), run.last >> kUnitBits});
    };
    runs_.erase(std::remove_if(runs_.begin(), runs_.end(), is_implied), runs_.end());
}

void Clock::join(const Clock& other) {
    recent_.join(other.recent_);
    if (!other.settled_ || settled_ == other.settled_) return;
    if (!settled_) {
        settled_ = other.settled_;
        return;
    }
    EventSet both = *settled_;
    both.join(*other.settled_);
    if (both == *other.settled_) {
        settled_ = other.settled_;
    } else if (!(both == *settled_)) {
        settled_ = Shared<EventSet>(both);
    }
}

void Clock::settle() {
    if (recent_.empty()) return;
    if (settled_) recent_.join(*settled_);
    // A copy has no room to spare, and this may be kept for long.
    settled_ = Shared<EventSet>(recent_);
    recent_ = {};
}

}  // namespace shmemtest::model
