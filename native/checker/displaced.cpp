#include "checker/displaced.h"

#include <algorithm>
#include <optional>

#include "checker/probe.h"
#include "checker/readers.h"

namespace shmemtest::model {
namespace {

// The first byte on which accesses of two cores race, or `end`.
uint64_t first_racing(const Access& earlier, const Access& later, uint64_t begin, uint64_t end,
                      const Observer& observer) {
    if (earlier.core().same_core(later.core()) || observer.knows(earlier.stamp) ||
        (earlier.traits | later.traits) & Access::kWriteBack || commute(earlier, later) ||
        is_poll(earlier) || is_poll(later)) {
        return end;
    }
    return earlier.has(Access::kWrite) ? observer.first_unarrived(earlier.stamp, begin, end)
                                       : begin;
}

std::optional<Race> race_with(const Displaced& old, const Access& later, const Cell& cell,
                              uint64_t begin, const Observer& observer) {
    const uint64_t end = std::min(old.end, cell.end);
    const uint64_t first =
        first_racing(old.access, later, std::max(old.begin, begin), end, observer);
    if (first >= end) return std::nullopt;
    return race_between({old.access, later, cell, first, end - first}, observer);
}

}  // namespace

void keep_displaced(Cell& cell, uint64_t begin, const Access& write, const Observer& observer) {
    const auto keep = [&](const Access& old) {
        const bool raced = first_racing(old, write, begin, cell.end, observer) < cell.end;
        if (!raced && (!old.has(Access::kWrite) || old.has(Access::kWriteBack) ||
                       old.site == write.site || old.core().is_host())) {
            return;
        }
        const SiteId raced_with = raced ? write.site : 0;
        // Cells that were cut from one share its list. It has one entry for each site of each core.
        if (!cell.displaced || !cell.displaced.is_unique())
            cell.displaced = Shared(cell.displaced ? *cell.displaced : SharedVector<Displaced>());
        const auto is_spent = [&](const Displaced& other) {
            return other.begin >= cell.end || other.end <= begin ||
                   (other.access.site == old.site && other.access.core().same_core(old.core()) &&
                    other.raced_with == raced_with);
        };
        SharedVector<Displaced>& kept = cell.displaced.edit();
        kept.erase(std::remove_if(kept.begin(), kept.end(), is_spent), kept.end());
        kept.push_back({old, begin, cell.end, raced_with});
        cell.displaced_by_race |= raced;
    };
    if (cell.written()) keep(cell.write);
    std::for_each(cell.since.begin(), cell.since.end(), keep);
}

Shared<SharedVector<Race>> races_behind(const Conflict& conflict, const Observer& observer) {
    const Cell& cell = conflict.cell;
    if (!cell.displaced || &conflict.earlier != &cell.write || Probe::current()) return {};
    SharedVector<Race> races;
    for (const Displaced& old : *cell.displaced) {
        if (auto race = race_with(old, conflict.later, cell, conflict.address, observer)) {
            race->behind = {conflict.earlier.site, conflict.later.site};
            races.push_back(*race);
        }
    }
    if (races.empty()) return {};
    return Shared<SharedVector<Race>>(std::move(races));
}

void check_displaced(const Cell& cell, uint64_t begin, const Access& later,
                     const Observer& observer) {
    // A read that races with the last write too may be a poll. If not, races_behind() tells.
    if (Probe::current() || (!later.has(Access::kWrite) && !observer.knows(cell.write.stamp)))
        return;
    for (const Displaced& old : *cell.displaced) {
        if (old.raced_with == 0) continue;
        if (auto race = race_with(old, later, cell, begin, observer)) {
            race->behind = {old.access.site, old.raced_with};
            report_race(*race);
        }
    }
}

}  // namespace shmemtest::model
