#include "checker/clock.h"

#include <algorithm>

namespace shmemtest::model {
namespace {

constexpr size_t kMostRecentRuns = 96;
constexpr size_t kFewRecentRuns = kMostRecentRuns / 4;

}  // namespace

uint64_t Clock::known_through(Actor actor) const {
    for (uint64_t known = 0;;) {
        const Stamp next{actor, known + 1};
        const uint64_t further = std::max(recent_.end_of_run(next), settled_.end_of_run(next));
        if (further == 0) return known;
        known = further;
    }
}

void Clock::add(Actor actor, uint64_t first, uint64_t last) {
    if (first > last) return;
    const EventSet::Run run{actor, first, last};
    recent_.add(&run, &run + 1);
    if (recent_.size() > kMostRecentRuns) settle();
}

Clock Clock::with(const EventSet::Run* begin, const EventSet::Run* end) const {
    Clock more;
    more.settled_ = settled_;
    more.recent_ = recent_.with(begin, end);
    return more;
}

void Clock::join(const Clock& other) {
    settled_.join(other.settled_);
    recent_.add(other.recent_.begin(), other.recent_.end());
    if (recent_.size() > kMostRecentRuns) settle();
}

void Clock::settle() { settled_.add(std::exchange(recent_, {})); }

void Clock::keep_small() {
    if (recent_.size() > kFewRecentRuns) settle();
}

}  // namespace shmemtest::model
