#include "checker/scalar_cache.h"

#include <algorithm>

#include "checker/probe.h"
#include "checker/readers.h"

namespace shmemtest::model {
namespace {

// Calls found(write, begin) for what anything but this core's scalar unit wrote after `order`. A
// write retires only while no cache has its line, so it is older than any that one has now.
template <class Found>
void for_writes_behind_cache(const Shadow& shadow, uint64_t begin, uint64_t end, uint64_t order,
                             Actor core, Found found) {
    const auto consider = [&](const Access& write, uint64_t cell_begin) {
        const Actor writer = write.stamp.actor;
        const bool own = (writer == core.on(kScalar) || writer == core.on(kScalarStore)) &&
                         !write.has(Access::kUncached);
        if (write.has(Access::kWrite) && write.order > order && !own &&
            !write.has(Access::kDirty) && !write.is_retired) {
            found(write, std::max(begin, cell_begin));
        }
    };
    shadow.look(begin, end, [&](uint64_t cell_begin, const Cell& cell) {
        consider(cell.write, cell_begin);
        cell.since.for_each_write([&](const Access& write) { consider(write, cell_begin); });
    });
}

void report_stale(const Access& write, const Access& load, uint64_t address, uint64_t bytes) {
    const Audible audible(write, address);
    if (!audible || already_reported(rule::kStaleLoad, write.site, load.site)) return;
    report(
        {rule::kStaleLoad,
         format("%s loads %s from its cache, but %s has written there since the line was filled",
                describe_actor(load.core()).c_str(), describe_bytes(address, bytes).c_str(),
                describe_actor(write.core()).c_str()),
         format(
             "refresh the line before %s:\n"
             "AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::SINGLE_CACHE_LINE>(tensor);",
             at(load.site).c_str()),
         {{write.site, write.core(), "write"}, {load.site, load.core(), "scalar load"}}});
}

}  // namespace

void ScalarCache::touch(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& access) {
    const uint64_t end = address + bytes;
    for (uint64_t start = address & -kLineBytes; start < end; start += kLineBytes) {
        Line& line = lines_.try_emplace(start, Line{&shadow, access.order}).first->second;
        if (access.has(Access::kWrite)) {
            line.last_store = access;
            continue;
        }
        const uint64_t last = std::min(end, start + kLineBytes);
        for_writes_behind_cache(shadow, std::max(address, start), last, line.filled_at,
                                access.core(), [&](const Access& write, uint64_t begin) {
                                    report_stale(write, access, begin, last - begin);
                                });
    }
}

void ScalarCache::backdate(uint64_t address, uint64_t bytes, uint64_t order) {
    auto line = lines_.lower_bound(address & -kLineBytes);
    for (; line != lines_.end() && line->first < address + bytes; ++line)
        line->second.filled_at = std::min(line->second.filled_at, order - 1);
}

std::vector<std::pair<uint64_t, uint64_t>> ScalarCache::ranges() const {
    std::vector<std::pair<uint64_t, uint64_t>> listed;
    for (const auto& [address, line] : lines_) {
        if (listed.empty() || listed.back().second != address) listed.emplace_back(address, 0);
        listed.back().second = address + kLineBytes;
        for (const uint64_t alias : same_line_on_a_card(address, kLineBytes))
            listed.emplace_back(alias, alias + kLineBytes);
    }
    return listed;
}

void ScalarCache::write_back(uint64_t address, const Line& line, Flush& flush,
                             const Observer& observer) {
    if (line.last_store.stamp.tick == 0) return;
    const Actor core = observer.clock.core();
    const uint64_t end = address + kLineBytes;
    Access whole_line = line.last_store;
    whole_line.traits = Access::kWriteBack | (whole_line.traits & Access::kSignal);
    whole_line.stamp = flush.stamp;
    whole_line.order = flush.order;
    if (!flush.published) flush.published = Shared<Clock>(observer.clock.known(kScalar));

    const auto write_back_to = [&](uint64_t start) {
        const uint64_t stop = start + kLineBytes;
        // Even an ordered write is undone if it fell between the line's fill and its write-back.
        const auto undo = [&](const Access& write, uint64_t begin) {
            if (observer.knows(write.stamp))
                report_race(race_between({write, whole_line, {}, begin, stop - begin}, observer));
        };
        for_writes_behind_cache(*line.shadow, start, stop, line.filled_at, core, undo);
        record_access(*line.shadow, start, kLineBytes, whole_line, observer);
    };
    write_back_to(address);
    for (const uint64_t alias : same_line_on_a_card(address, kLineBytes)) write_back_to(alias);
    line.shadow->visit(address, end, [&](uint64_t, Cell& cell) {
        if (!cell.write.has(Access::kDirty) || !cell.write.core().same_core(core)) return;
        cell.write.traits &= ~Access::kDirty;
        cell.write.issuer = std::exchange(cell.write.stamp, whole_line.stamp);
        cell.write.order = flush.order;
        Version& version = cell.history.edit();
        version.stamp = flush.stamp;
        version.published = flush.published;
        for (const Access& access : cell.since) bring_news(access);
    });
}

void ScalarCache::flush_line(uint64_t address, uint64_t order, const Observer& observer) {
    last_flushed_ = address & -kLineBytes;
    const auto line = lines_.find(last_flushed_);
    if (line == lines_.end()) return;
    Flush flush{observer.clock.issue(kScalar), order};
    write_back(line->first, line->second, flush, observer);
    lines_.erase(line);
}

void ScalarCache::flush_all(uint64_t order, const Observer& observer) {
    // The lines go out in no order, so none may tell of the flush as a whole.
    const auto is_dirty = [](const auto& line) { return line.second.last_store.stamp.tick != 0; };
    Shared<Clock> before;
    if (std::count_if(lines_.begin(), lines_.end(), is_dirty) > 1)
        before = Shared<Clock>(observer.clock.known(kScalar));
    Flush flush{observer.clock.issue(kScalar), order, before};
    for (const auto& [address, line] : lines_) write_back(address, line, flush, observer);
    lines_.clear();
}

}  // namespace shmemtest::model
