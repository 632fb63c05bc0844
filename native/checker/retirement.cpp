#include "checker/retirement.h"

#include <algorithm>

#include "checker/readers.h"

namespace shmemtest::model {
namespace {

class Horizon {
public:
    explicit Horizon(const std::vector<const Outlook*>& outlooks) : outlooks_(outlooks) {
        for (const Outlook* outlook : outlooks)
            cached_.insert(cached_.end(), outlook->cached.begin(), outlook->cached.end());
        std::sort(cached_.begin(), cached_.end());
        for (size_t index = 1; index < cached_.size(); ++index)
            cached_[index].second = std::max(cached_[index].second, cached_[index - 1].second);
    }

    bool is_past(Stamp stamp) {
        if (stamp.actor.is_units()) stamp = {stamp.actor.whole(), stamp.tick >> kUnitBits};
        const auto [entry, is_new] = known_through_.try_emplace(stamp.actor);
        if (is_new) entry->second = least_known_through(stamp.actor);
        return stamp.tick <= entry->second;
    }

    // Whether waiting for the write could teach nobody anything. Whoever knows a write knows what
    // its writer had acquired, but not always all that the writer itself had done.
    bool is_past(const Version& version) {
        if (!version.published || version.traits & Access::kAtomic || !is_past(version.stamp))
            return false;
        const EventSet& own = version.published->recent();
        return std::all_of(own.begin(), own.end(), [&](auto& run) { return is_past(run.end()); });
    }

    bool is_cached(uint64_t begin, uint64_t end) const {
        const auto after = std::lower_bound(cached_.begin(), cached_.end(), Range(end, 0));
        return after != cached_.begin() && std::prev(after)->second > begin;
    }

private:
    using Range = std::pair<uint64_t, uint64_t>;

    uint64_t least_known_through(Actor actor) const {
        uint64_t least = UINT64_MAX;
        for (const Outlook* outlook : outlooks_) {
            if (!outlook->is_given()) return 0;
            for (const Clock& clock : outlook->clocks) {
                least = std::min(least, clock.known_through(actor));
                if (least == 0) return 0;
            }
        }
        return least;
    }

    const std::vector<const Outlook*>& outlooks_;
    std::map<Actor, uint64_t> known_through_;
    std::vector<Range> cached_;  // Each ends no sooner than those before it.
};

// Atomics stay, since they are part of the value. Polls stay, so that a write wakes their readers.
void forget_reads(Since& since, Horizon& horizon) {
    const auto is_idle = [&](const Access& access) {
        return !access.has(Access::kWrite) && !is_poll(access) && horizon.is_past(access.stamp);
    };
    for (Access& access : since.all) {
        if (access.after && horizon.is_past(access.stamp)) access.after = {};
    }
    if (std::none_of(since.begin(), since.end(), is_idle)) return;
    Since kept;
    for (const Access& access : since) {
        if (is_idle(access)) continue;
        kept.all.push_back(access);
        kept.requests += access.is_udma();
        kept.kinds |= Since::kind_of(access);
        if (access.is_udma()) kept.kinds_of_requests |= Since::kind_of(access);
    }
    kept.requests_when_pruned = kept.requests;
    kept.has_idle_atomic = since.has_idle_atomic;
    since = std::move(kept);
}

void forget_displaced(Cell& cell, Horizon& horizon) {
    const auto is_past = [&](const Displaced& old) { return horizon.is_past(old.access.stamp); };
    if (!cell.displaced) return;
    // Any other cell that shares the list has the same horizon.
    SharedVector<Displaced>& all = cell.displaced.edit();
    all.erase(std::remove_if(all.begin(), all.end(), is_past), all.end());
    if (all.empty()) cell.displaced = {};
}

// A flag keeps its writers and its old values, which explain a wait that goes wrong.
bool holds_plain_data(const Cell& cell) {
    return cell.history->stamp == cell.write.stamp && !cell.polled &&
           !cell.write.has(Access::kDirty | Access::kLandsLater | Access::kSignal) &&
           !(cell.since.kinds & Since::kAtomics) &&
           std::none_of(cell.since.begin(), cell.since.end(), is_poll);
}

bool were_written_alike(const Cell& one, const Cell& other) {
    const Actor first = one.write.core(), second = other.write.core();
    return one.write.site == other.write.site && one.write.traits == other.write.traits &&
           one.write.is_udma() == other.write.is_udma() && first.slot() == second.slot() &&
           (first.same_core(second) || (!first.is_host() && !second.is_host())) &&
           one.history->bytes == other.history->bytes && one.history->fill == other.history->fill;
}

void retire_write(Cell& cell) {
    if (std::exchange(cell.write.is_retired, true)) return;
    Version last = *cell.history;
    last.is_first = last.is_cut = false;
    last.before = {};
    last.previous = {};
    last.depth = 0;
    cell.history = Shared<Version>(std::move(last));
}

// Any of their stamps can stand for them all, since everyone knows each.
void let_stand_for(Cell& first, Cell& next) {
    Version& both = first.history.edit();
    if (!both.core.same_core(next.history->core))
        both.core = Actor::of(both.core.slot(), 0, Actor::kSomeCore);
    both.order = first.write.order = std::max(first.write.order, next.write.order);
    next.write = first.write;
    next.history = first.history;
}

}  // namespace

size_t retire_accesses(Shadow& shadow, uint64_t begin, uint64_t end,
                       const std::vector<const Outlook*>& outlooks) {
    Horizon horizon(outlooks);
    const Shared<Clock> nothing{Clock()};
    Cell* first_alike = nullptr;
    uint64_t alike_end = 0;
    size_t left = 0;
    shadow.edit(begin, end, [&](uint64_t cell_begin, Cell& cell) {
        forget_reads(cell.since, horizon);
        forget_displaced(cell, horizon);
        left += 1 + cell.since.all.size() + (cell.displaced ? cell.displaced->size() : 0);
        if (!cell.written() || !horizon.is_past(cell.write.stamp)) return;
        cell.write.after = {};
        if (!cell.history || !horizon.is_past(*cell.history)) return;
        if (!cell.history->published->empty()) cell.history.edit().published = nothing;
        if (!holds_plain_data(cell) || horizon.is_cached(cell_begin, cell.end)) return;
        retire_write(cell);
        if (first_alike && alike_end == cell_begin && were_written_alike(*first_alike, cell)) {
            let_stand_for(*first_alike, cell);
        } else {
            first_alike = &cell;
        }
        alike_end = cell.end;
    });
    shadow.tidy(begin, end);
    return left;
}

}  // namespace shmemtest::model
