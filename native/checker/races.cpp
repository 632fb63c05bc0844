#include "checker/races.h"

#include <algorithm>
#include <cstring>

#include "checker/displaced.h"
#include "checker/readers.h"
#include "checker/unset_heap.h"

namespace shmemtest::model {
namespace {

constexpr uint32_t kFewRequests = 128;
constexpr size_t kLongestShortList = 32;

void report_scratch_collision(const Conflict& conflict) {
    const Access& scratch = conflict.earlier;
    const Access& read = conflict.later;
    if (already_reported(rule::kScratchCollision, scratch.site, read.site)) return;
    report({rule::kScratchCollision,
            format("%s reads %s, which a SHMEM call has overwritten as its scratch space",
                   describe_actor(read.core()).c_str(),
                   describe_bytes(conflict.address, conflict.bytes).c_str()),
            "give UDMA calls 128 bytes of their own (a null buffer means UB offset 0), or use "
            "PIPE_S;\n"
            "calls that name no UB use offset 0 unless aclshmemx_set_mte_config moves them",
            {{scratch.site, scratch.core()}, {read.site, read.core()}}});
}

bool is_copy_issued_before(const Access& write, const Access& read) {
    const Pipe pipe = write.stamp.actor.pipe();
    const Stamp issue = read.issuer.tick != 0 ? read.issuer : read.stamp;
    return (pipe == kMte3 || pipe == kFix) && write.issuer.tick < issue.tick;
}

// A read of what another core writes, or of the reader's own earlier copy, may be part of a wait,
// which only later events can tell.
bool may_be_poll(const Race& race) {
    const Access& read = race.read();
    return read.has(Access::kGlobal) && !read.has(Access::kWrite | Access::kWriteBack) &&
           !race.later.has(Access::kFree) &&
           (!read.core().same_core(race.write().stamp.actor) ||
            is_copy_issued_before(race.write(), read)) &&
           (!read.is_udma() || is_remote(race.address, read.core()));
}

void check_unordered(Conflict conflict, const Observer& observer) {
    const Access& earlier = conflict.earlier;
    const bool in_units = earlier.has(Access::kGlobal | Access::kWriteBack) &&
                          earlier.has(Access::kWrite | Access::kWriteBack);
    const uint64_t end = conflict.address + conflict.bytes;
    for (uint64_t at = conflict.address; at < end; at += conflict.bytes) {
        uint64_t stop = end;
        if (in_units) {
            stop = at = observer.first_unarrived(earlier.stamp, at, end);
            while (stop < end && !observer.knows(unit_of(earlier.stamp, stop)))
                stop = unit_end(stop);
        }
        if (at == end) return;
        conflict.address = at;
        conflict.bytes = std::min(stop, end) - at;
        Race race = race_between(conflict, observer);
        race.hidden = races_behind(conflict, observer);
        may_be_poll(race) ? doubt(race) : report_race(race);
    }
    if (observer.auto_sync && auto_sync_covers(earlier, conflict.later)) {
        const Pipe pipe = earlier.stamp.actor.pipe();
        observer.clock.wait(observer.pipe,
                            observer.clock.once_finished(pipe == kScalarStore ? kScalar : pipe));
    }
}

void check_pair(const Conflict& conflict, const Observer& observer) {
    const Access& earlier = conflict.earlier;
    const Access& later = conflict.later;
    if (later.has(Access::kWrite)) bring_news(earlier);
    if (earlier.has(Access::kWait) || commute(earlier, later)) return;
    if (earlier.has(Access::kScratch) && !later.has(Access::kWrite | Access::kScratch)) {
        return report_scratch_collision(conflict);
    }
    if (!later.has(Access::kWait) && !observer.knows(earlier.stamp))
        check_unordered(conflict, observer);
    const bool through_same_cache =
        observer.pipe == kScalar && !later.is_udma() && earlier.core().same_core(later.core());
    if (earlier.has(Access::kDirty) && !through_same_cache && !later.has(Access::kWriteBack)) {
        report_unflushed(race_between(conflict, observer));
    }
}

// Whether the read is its core's first of something that was sent to it. Of a retired write, the
// core and the readers are forgotten, so its bytes count as sent.
bool takes_delivery(const Cell& cell, const Access& read) {
    const Actor writer = cell.write.core();
    if (!cell.written() || writer.is_host()) return false;
    if (writer.same_core(read.core()) && !cell.write.is_retired) return false;
    const auto by_reader = [&](const Access& old) { return old.core().same_core(read.core()); };
    return std::none_of(cell.since.all.rbegin(), cell.since.all.rend(), by_reader) &&
           (writer.slot() != read.core().slot() ||
            cell.write.order > reader_of(read.core()).settled_at);
}

// A newer access stands for an older one that it follows: whoever knows the one knows the other.
void remember(Cell& cell, uint64_t begin, Access access, const Observer& observer) {
    const bool may_be_excused = access.has(Access::kGlobal) && !access.has(Access::kWrite);
    if (may_be_excused && observer.knows(cell.write.stamp) && takes_delivery(cell, access))
        access.traits |= Access::kTakesDelivery;
    Since& since = cell.since;
    const auto first_other = since.all.begin() + since.requests;
    const Access* last_used = nullptr;
    for (auto old = first_other; old != since.all.end(); ++old) {
        if (old->fetch && old->site == access.site && old->core() == access.core() &&
            was_used(*old->fetch, begin, cell.end))
            last_used = &*old;
    }
    const auto is_replaced = [&](const Access& old) {
        if ((old.traits ^ access.traits) & (Access::kWrite | Access::kAtomic | Access::kWriteBack))
            return false;
        if (may_be_excused && (old.site != access.site || &old == last_used)) return false;
        if (!observer.knows(old.stamp) &&
            (old.is_udma() || !(old.stamp.actor == access.stamp.actor)))
            return false;
        if (may_be_excused && is_consumed(old)) access.traits |= Access::kConsumed;
        return true;
    };
    since.kinds |= Since::kind_of(access);
    if (!access.is_udma()) {
        since.all.erase(std::remove_if(first_other, since.all.end(), is_replaced), since.all.end());
        since.all.push_back(std::move(access));
        return;
    }
    since.kinds_of_requests |= Since::kind_of(access);
    // A long list is pruned only when it has doubled, so that a request costs a constant.
    if (since.requests < kFewRequests || since.requests >= 2 * since.requests_when_pruned) {
        const auto kept = std::remove_if(since.all.begin(), first_other, is_replaced);
        since.requests = since.requests_when_pruned = kept - since.all.begin();
        since.all.erase(kept, first_other);
    }
    since.all.insert(since.all.begin() + since.requests++, std::move(access));
}

// Reads commute with reads, and atomics with atomics. A wait call races with no request.
auto first_that_may_conflict(const Since& since, const Access& access, bool overwrites) {
    if (overwrites || access.has(Access::kWriteBack)) return since.begin();
    const Since::Kind kind = Since::kind_of(access);
    if (since.kinds == kind) return since.end();
    const bool passes_requests = since.kinds_of_requests == kind || access.has(Access::kWait);
    return passes_requests ? since.first_other() : since.begin();
}

void overwrite(Cell& cell, Access access) {
    if (cell.write.is_udma()) access.traits |= Access::kReplacesPut;
    cell.write = std::move(access);
    cell.since.clear();
    cell.taint = {};
}

void poison(uint64_t begin, const Cell& cell) {
    std::memset(reinterpret_cast<void*>(begin), unwritten_byte(begin), cell.end - begin);
}

}  // namespace

bool commute(const Access& earlier, const Access& later) {
    // One operation may work in place.
    if (earlier.order == later.order) return true;
    if (earlier.has(Access::kWriteBack) || later.has(Access::kWriteBack)) {
        // A write-back endangers only other cores' writes; the store itself stands for the rest.
        const Access& other = earlier.has(Access::kWriteBack) ? later : earlier;
        return !other.has(Access::kWrite) || other.has(Access::kFree) ||
               earlier.core().same_core(later.core());
    }
    if (!earlier.has(Access::kWrite) && !later.has(Access::kWrite)) return true;
    if (earlier.has(Access::kAtomic) || later.has(Access::kAtomic)) {
        return earlier.has(Access::kAtomic) && later.has(Access::kAtomic);
    }
    return earlier.has(Access::kSignal) && later.has(Access::kSignal) &&
           earlier.signal_value == later.signal_value;
}

void record_access(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& access,
                   const Observer& observer, Taints* found) {
    const bool overwrites = access.has(Access::kWrite) && !access.has(Access::kAtomic);
    const bool uses_value = found && !overwrites;
    shadow.visit(address, address + bytes, [&](uint64_t begin, Cell& cell) {
        if (cell.written()) {
            check_pair({cell.write, access, cell, begin, cell.end - begin}, observer);
        } else if ((uses_value || access.has(Access::kLandsLater)) && !cell.history) {
            poison(begin, cell);
        }
        if (uses_value && (!cell.written() || cell.taint))
            found->push_back({begin - address, cell.end - begin, cell.taint});
        const Since& since = cell.since;
        for (auto old = first_that_may_conflict(since, access, overwrites); old != since.end();
             ++old)
            check_pair({*old, access, cell, begin, cell.end - begin}, observer);
        if (access.has(Access::kGlobal)) {
            const size_t listed = since.end() - since.first_other() +
                                  (overwrites && cell.displaced ? cell.displaced->size() : 0);
            if (listed > kLongestShortList) shadow.steps_in_long_lists += listed;
            if (cell.displaced_by_race && cell.displaced)
                check_displaced(cell, begin, access, observer);
            if (overwrites) keep_displaced(cell, begin, access, observer);
            cell.polled |= access.fetch && access.fetch->is_by_wait;
        } else if (uses_value && cell.write.fetch) {
            Fetch& fetch = cell.write.fetch.edit();
            (observer.pipe == kScalar ? fetch.was_looked_at : fetch.was_worked_on) = true;
        }
        overwrites ? overwrite(cell, access) : remember(cell, begin, access, observer);
    });
    shadow.tidy(address, address + bytes);
}

void record_landing(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& request,
                    const Shared<Clock>& published) {
    const auto land = [&](Access& access) {
        if (!(access.stamp == request.stamp)) return bring_news(access);
        access.order = request.order;
        access.traits &= ~Access::kLandsLater;
    };
    shadow.visit(address, address + bytes, [&](uint64_t, Cell& cell) {
        land(cell.write);
        Since& since = cell.since;
        since.has_idle_atomic |= !published;
        const auto others = since.all.begin() + since.requests;
        if (since.kinds & Since::kReads) std::for_each(others, since.all.end(), land);
        if (since.kinds_of_requests & Since::kReads)
            return void(std::for_each(since.all.begin(), others, land));
        const auto is_earlier = [&](const Access& other) { return other.issued < request.issued; };
        const auto own = std::partition_point(since.all.begin(), others, is_earlier);
        if (own != others) land(*own);
    });
    if (!published) return;
    add_version(shadow, address, bytes, request, published);
    count_write(request.stamp.actor);
}

void acquire_published(const Shadow& shadow, uint64_t address, uint64_t bytes,
                       const Observer& observer) {
    const Views views(shadow, address, address + bytes, observer);
    observer.clock.acquire(observer.pipe, views.order_of(Views::kNewest));
}

uint64_t poison_unwritten(Shadow& shadow, uint64_t address, uint64_t bytes) {
    uint64_t unwritten = 0;
    shadow.visit(address, address + bytes, [&](uint64_t begin, Cell& cell) {
        if (cell.written() || cell.history) return;
        poison(begin, cell);
        unwritten += cell.end - begin;
    });
    return unwritten;
}

}  // namespace shmemtest::model
