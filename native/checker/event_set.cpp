#include "checker/event_set.h"

#include <algorithm>

namespace shmemtest::model {
namespace {

const EventSet::Run* first_reaching(const EventSet::Run* begin, const EventSet::Run* end,
                                    Stamp stamp) {
    return std::partition_point(begin, end,
                                [&](const EventSet::Run& run) { return run.end() < stamp; });
}

uint64_t end_of_run_in(const EventSet::Run* begin, const EventSet::Run* end, Stamp stamp) {
    const EventSet::Run* run = first_reaching(begin, end, stamp);
    return run != end && !(stamp < run->start()) ? run->last : 0;
}

bool has_whole_writes_of(const EventSet::Run* begin, const EventSet::Run* end,
                         const EventSet::Run& units) {
    return units.actor.is_units() &&
           end_of_run_in(begin, end, {units.actor.whole(), units.first >> kUnitBits}) >=
               units.last >> kUnitBits;
}

// The result lasts until the next call.
const std::vector<EventSet::Run>& unite(const EventSet::Run* one, const EventSet::Run* one_end,
                                        const EventSet::Run* other,
                                        const EventSet::Run* other_end) {
    static auto& all = *new std::vector<EventSet::Run>;
    all.clear();
    while (one != one_end || other != other_end) {
        const bool one_is_next =
            other == other_end || (one != one_end && one->start() < other->start());
        const EventSet::Run& run = one_is_next ? *one++ : *other++;
        if (!all.empty() && all.back().actor == run.actor && run.first <= all.back().last + 1) {
            all.back().last = std::max(all.back().last, run.last);
        } else if (!has_whole_writes_of(all.data(), all.data() + all.size(), run)) {
            all.push_back(run);
        }
    }
    return all;
}

}  // namespace

uint64_t EventSet::end_of_run(Stamp stamp) const { return end_of_run_in(begin(), end(), stamp); }

bool EventSet::contains_later(Stamp stamp) const {
    const EventSet::Run* run = first_reaching(begin(), end(), {stamp.actor, stamp.tick + 1});
    return run != end() && run->actor == stamp.actor;
}

bool EventSet::ends_before(const EventSet::Run& run) const {
    return runs_.back().end() < Stamp{run.actor, run.first - 1} &&
           !has_whole_writes_of(begin(), end(), run);
}

void EventSet::add(const EventSet::Run* first, const EventSet::Run* last) {
    if (first == last) return;
    const std::vector<EventSet::Run>& all = unite(begin(), end(), first, last);
    runs_.assign(all.begin(), all.end());
}

EventSet EventSet::with(const EventSet::Run* first, const EventSet::Run* last) const {
    const std::vector<EventSet::Run>& all = unite(begin(), end(), first, last);
    return {all.data(), all.data() + all.size()};
}

}  // namespace shmemtest::model
