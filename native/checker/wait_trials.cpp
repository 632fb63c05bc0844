#include "checker/wait_trials.h"

#include <algorithm>

namespace shmemtest::model {
namespace {

// Between them they fail a wait for at least, at most, exactly or anything but the usual values.
constexpr uint8_t kMadeUpBytes[] = {0x80, 0x00, 0xff};
constexpr uint32_t kMostScreenings = 4;
constexpr size_t kMostUnitsScreened = 256;
constexpr uint64_t kShortestRest = 32;

using Ending = Outcome::Ending;

// Not so if the reader comes back only at a later wait, which it would reach in any case.
bool is_for_this_read(const Outcome& without, const Outcome& with) {
    return without.retries > (without.is_stuck() ? 0 : with.retries) ||
           (without.sites & ~with.sites).any();
}

// Whether the reader stays for the sake of what `without` lacks.
bool shows_wait(const Outcome& without, const Outcome& with) {
    if (!is_for_this_read(without, with)) return false;
    if (without.is_stuck() && !with.is_stuck()) return true;
    if (without.is_stuck()) {
        // It is waiting for something else as well, but does more when it has these bytes.
        return without.ending != Ending::kStillComing && !without.writes_in_last_pass &&
               without.path != with.path;
    }
    // A wait of few tries. A loop that merely runs longer does something new in each pass.
    const auto novel = [](const Outcome& outcome) { return outcome.rereads - outcome.repeats; };
    return !with.is_stuck() && novel(without) <= novel(with) + 2 &&
           (without.exact_rereads > with.exact_rereads || without.repeats > with.repeats + 1);
}

}  // namespace

Patch WaitTrials::patch(const Views& views, uint64_t view) const {
    if (view == Views::kNewest) return {views.begin, std::vector<uint8_t>(views.end - views.begin)};
    return {views.begin,          views.contents(view),           views.first_lacked(view), view,
            views.order_of(view), views.order_of(Views::kNewest), views.describe(view)};
}

Outcome WaitTrials::run(Trial trial) {
    const auto outcome =
        is_possible_ ? Probe::run(std::move(trial), begin_, end_, read_) : std::nullopt;
    is_possible_ = outcome.has_value();
    return outcome.value_or(Outcome{});
}

// For a loop with a barrier between its tries. Past a barrier that the others have not come to, a
// probe knows too little, so it reports nothing, and only a loop of like passes counts.
std::optional<Outcome> WaitTrials::waits_across_meetings(Trial trial) {
    trial.passes_meetings = true;
    const Outcome without = run(trial);
    if (without.retries == 0 || without.meetings < without.rereads ||
        without.rereads - without.repeats > 2)
        return std::nullopt;
    // Made-up contents can make any loop run a little longer.
    if (trial.aim == Trial::Aim::kScreen && (!without.is_stuck() || without.writes_in_last_pass))
        return std::nullopt;
    trial.patches.clear();
    if (!shows_wait(without, run(trial))) return std::nullopt;
    if (without.ending != Ending::kUnchanging && !Probe::current() &&
        !std::exchange(site_.followed_to_its_end, true)) {
        note(
            format("the wait at %s meets other cores between its tries, so what it does if it "
                   "gives up is unchecked",
                   at(read_.site).c_str()));
    }
    return without;
}

bool WaitTrials::waits_without(std::vector<Patch> patches) {
    const bool are_true = std::all_of(patches.begin(), patches.end(),
                                      [](const Patch& patch) { return patch.view != 0; });
    if (!control_) control_ = run({Trial::Aim::kCompare});
    last_ = run({Trial::Aim::kCompare, patches, are_true});
    if (shows_wait(last_, *control_)) return true;
    if (last_.meetings == 0) return false;
    const auto further = waits_across_meetings({Trial::Aim::kCompare, std::move(patches)});
    last_ = further.value_or(last_);
    return further.has_value();
}

bool WaitTrials::screen(uint64_t begin, uint64_t end) {
    for (const uint8_t byte : kMadeUpBytes) {
        const Patch made_up{begin, std::vector<uint8_t>(end - begin, byte)};
        const Outcome outcome = run({Trial::Aim::kScreen, {made_up}});
        if (outcome.meetings > 0 && !outcome.is_stuck() &&
            waits_across_meetings({Trial::Aim::kScreen, {made_up}}))
            return true;
        if (outcome.ending != Ending::kUnchanging && outcome.ending != Ending::kRepeating) continue;
        if (outcome.writes_in_last_pass) continue;
        const Outcome with = control_ ? *control_ : run({Trial::Aim::kScreen});
        return !with.is_stuck() && is_for_this_read(outcome, with);
    }
    return false;
}

void WaitTrials::outlast(const std::vector<const Views*>& units) {
    Trial trial{Trial::Aim::kOutlast, {}, true};
    for (const Views* views : units) {
        if (!views->older().empty()) trial.patches.push_back(patch(*views, views->oldest()));
    }
    if (Probe::current() || trial.patches.empty() || std::exchange(site_.followed_to_its_end, true))
        return;
    const Outcome outcome = run(trial);
    trial.serves_later_waits = true;
    if (outcome.retries > 0 && outcome.retries < outcome.rereads) run(trial);
    if (!outcome.is_stuck()) site_.tries = std::min(site_.tries, outcome.rereads + 1);
    if (outcome.ending != Ending::kStillComing) return;
    note(
        format("the wait at %s had not given up after %lu tries, so what it does if it gives up "
               "is unchecked",
               at(read_.site).c_str(), outcome.rereads));
}

// Call when the last trial has shown that the unit's oldest view keeps the reader waiting.
void WaitTrials::prove(RacingUnit& unit) {
    const Outcome waiting = last_;
    const std::vector<uint64_t>& older = unit.views.older();
    unit.needed_view = Views::kNewest;
    for (size_t index = 1; index < older.size() && unit.needed_view == Views::kNewest; ++index) {
        if (!waits_without({patch(unit.views, older[index])})) unit.needed_view = older[index];
    }
    site_.is_wait = unit.span.is_waited_on = true;
    site_.writes_while_waiting |= waiting.writes_in_last_pass;
    ++unit.span.proofs;
    if (!waiting.is_stuck()) site_.tries = std::min(site_.tries, waiting.rereads + 1);
    may_give_up_ |= waiting.ending != Ending::kUnchanging || waiting.sites.count() > 1;
}

void WaitTrials::find_among(const std::vector<RacingUnit*>& units) {
    const auto oldest = [&](const RacingUnit* unit) {
        return patch(unit->views, unit->views.oldest());
    };
    bool found = false;
    for (RacingUnit* unit : units) {
        if (units.size() > 1 && !waits_without({oldest(unit)})) continue;
        prove(*unit);
        found = true;
    }
    // No one unit is needed, but some are: the reader wants any one, or all but one.
    std::vector<Patch> spare;
    for (auto unit = units.rbegin(); !found && unit != units.rend(); ++unit) {
        spare.push_back(oldest(*unit));
        if (!waits_without(spare)) continue;
        spare.pop_back();
        (*unit)->needed_view = Views::kNewest;
        site_.is_wait = true;
    }
}

// The reader does not wait for these writes. It may still be a wait, which an older value
// satisfies.
void WaitTrials::dismiss(const std::vector<RacingUnit*>& units) {
    Reader& reader = reader_of(read_.core());
    if (control_->is_stuck() || control_->retries > 0) {
        Reader::Rest& rest = reader.rests[read_.site];
        rest.others_writes = readers().writes - reader.writes;
        rest.reads = control_->ending == Ending::kUnchanging ? UINT64_MAX
                     : control_->is_stuck() ? kShortestRest << std::min(rest.times++, 24u)
                                            : control_->retries - 1;
        if (control_->is_stuck() || !site_.is_wait) return;
    }
    if (!site_.is_wait && site_.screenings++ < kMostScreenings)
        site_.is_wait = screen(begin_, end_);
    site_.disproofs += !site_.is_wait;
    for (RacingUnit* unit : units) {
        const Views& views = unit->views;
        if (site_.is_wait && !unit->span.is_waited_on && units.size() <= kMostUnitsScreened)
            unit->span.is_waited_on = screen(views.begin, views.end);
        if (unit->span.is_waited_on) unit->needed_view = views.oldest();
        unit->span.disproofs += !unit->span.is_waited_on && control_->retries == 0;
    }
}

bool WaitTrials::find_needed(const std::vector<RacingUnit*>& units) {
    std::vector<Patch> all;
    for (const RacingUnit* unit : units) all.push_back(patch(unit->views, unit->views.oldest()));
    if (waits_without(std::move(all))) find_among(units);
    if (may_give_up_) {
        std::vector<const Views*> views;
        for (const RacingUnit* unit : units) views.push_back(&unit->views);
        outlast(views);
    }
    std::vector<RacingUnit*> others;
    std::copy_if(units.begin(), units.end(), std::back_inserter(others),
                 [](const RacingUnit* unit) { return !unit->needed_view; });
    if (is_possible_ && !others.empty()) dismiss(others);
    return is_possible_;
}

}  // namespace shmemtest::model
