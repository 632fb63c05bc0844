#include "checker/races.h"

#include <algorithm>
#include <cstring>

namespace shmemtest::model {
namespace {

// A NaN in every float format, and a conspicuous integer.
constexpr int kPoisonByte = 0xff;
// Whole-unit copies of a ragged tail read this much padding without harm.
constexpr uint64_t kPaddingBytes = 31;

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

void report_unflushed(const Conflict& conflict) {
    const Access& store = conflict.earlier;
    const Access& use = conflict.later;
    if (already_reported(rule::kUnflushedStore, store.site, use.site)) return;
    report(
        {rule::kUnflushedStore,
         format("a scalar store to %s may still be in the cache of %s when %s uses those bytes",
                describe_bytes(conflict.address, conflict.bytes).c_str(),
                describe_actor(store.core()).c_str(), describe_actor(use.core()).c_str()),
         format(
             "flush the line after %s:\n"
             "AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::SINGLE_CACHE_LINE>(tensor);",
             at(store.site).c_str()),
         {{store.site, store.core(), "scalar store"}, {use.site, use.core()}}});
}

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

void check_pair(const Conflict& conflict, const Observer& observer) {
    const Access& earlier = conflict.earlier;
    const Access& later = conflict.later;
    if (commute(earlier, later)) return;
    if (earlier.has(Access::kScratch) && !later.has(Access::kWrite | Access::kScratch)) {
        return report_scratch_collision(conflict);
    }
    const bool ordered = later.has(Access::kWait) || observer.knows(earlier.stamp);
    const bool flushed_late =
        !earlier.is_udma() && earlier.issuer.tick != 0 && observer.knows(earlier.issuer);
    if (!ordered && flushed_late) return report_unflushed(conflict);
    if (!ordered) report_race(conflict, observer);
    if (!ordered && observer.auto_sync && auto_sync_covers(earlier, later)) {
        const Lane lane = earlier.stamp.actor.lane();
        observer.clock.wait(observer.lane,
                            observer.clock.once_finished(lane == kScalarStore ? kScalar : lane));
    }
    const bool through_same_cache =
        observer.lane == kScalar && !later.is_udma() && earlier.core().same_core(later.core());
    if (earlier.has(Access::kDirty) && !through_same_cache && !later.has(Access::kWriteBack)) {
        report_unflushed(conflict);
    }
}

// A newer access stands for an older one that it follows: whoever knows the one knows the other.
void remember(Cell& cell, const Access& access, const Observer& observer) {
    const auto superseded = [&](const Access& old) {
        if ((old.traits ^ access.traits) & (Access::kWrite | Access::kAtomic | Access::kWriteBack))
            return false;
        if (access.has(Access::kFlagSized) && old.site != access.site)
            return false;  // May be a poll.
        return observer.knows(old.stamp) ||
               (!old.is_udma() && old.stamp.actor == access.stamp.actor);
    };
    cell.since.erase(std::remove_if(cell.since.begin(), cell.since.end(), superseded),
                     cell.since.end());
    cell.since.push_back(access);
}

void overwrite(Cell& cell, Access access) {
    if (cell.write.is_udma()) access.traits |= Access::kReplacesPut;
    cell.write = access;
    cell.since.clear();
    if (!access.has(Access::kLandsLater) || !access.has(Access::kFlagSized)) cell.published = {};
}

void keep_old_value(uint64_t begin, Cell& cell, const Access& write) {
    if (!write.has(Access::kFlagSized) || write.has(Access::kFree) || !cell.written()) {
        cell.old = {};
    } else if (!cell.write.has(Access::kDirty)) {  // No other core has seen an unflushed store.
        const auto* bytes = reinterpret_cast<const uint8_t*>(begin);
        cell.old = Shared<OldValue>({begin, {bytes, bytes + (cell.end - begin)}, cell.published});
    }
}

void poison(uint64_t begin, const Cell& cell) {
    std::memset(reinterpret_cast<void*>(begin), kPoisonByte, cell.end - begin);
}

}  // namespace

void record_access(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& access,
                   const Observer& observer) {
    const bool overwrites = access.has(Access::kWrite) && !access.has(Access::kAtomic);
    const bool uses_value = !overwrites && !access.has(Access::kWriteBack | Access::kQueueUse);
    uint64_t unwritten = 0;
    uint64_t first_unwritten = 0;
    shadow.visit(address, address + bytes, [&](uint64_t begin, Cell& cell) {
        if (cell.written()) {
            check_pair({cell.write, access, cell, begin, cell.end - begin}, observer);
        } else if (uses_value || access.has(Access::kLandsLater)) {
            if (cell.since.empty() || !access.has(Access::kAtomic)) poison(begin, cell);
            if (unwritten == 0) first_unwritten = begin;
            unwritten += cell.end - begin;
        }
        for (const Access& earlier : cell.since) {
            check_pair({earlier, access, cell, begin, cell.end - begin}, observer);
        }
        if (access.has(Access::kWrite)) keep_old_value(begin, cell, access);
        if (overwrites) {
            overwrite(cell, access);
        } else if (!access.has(Access::kWait)) {
            remember(cell, access, observer);
        }
    });
    shadow.tidy(address, address + bytes);
    if (uses_value && (unwritten == bytes || unwritten > kPaddingBytes)) {
        // Hosts often fetch a whole buffer to look at a part of it.
        const bool may_be_unused = access.core().is_host() && unwritten < bytes;
        report_never_written(access, first_unwritten, unwritten, may_be_unused);
    }
}

void publish(Shadow& shadow, uint64_t address, uint64_t bytes, const Shared<Clock>& clock,
             bool accumulate) {
    shadow.visit(address, address + bytes, [&](uint64_t, Cell& cell) {
        if (accumulate && cell.published) {
            Clock both = *cell.published;
            both.join(*clock);
            cell.published = Shared<Clock>(std::move(both));
        } else {
            cell.published = clock;
        }
    });
}

void acquire_published(const Shadow& shadow, uint64_t address, uint64_t bytes,
                       const Observer& observer) {
    shadow.look(address, address + bytes, [&](uint64_t, const Cell& cell) {
        if (cell.published) observer.clock.acquire(observer.lane, *cell.published);
    });
}

const OldValue* value_still_visible(const Cell& cell, const Observer& observer) {
    if (!cell.old) return nullptr;
    const auto atomic =
        std::find_if(cell.since.rbegin(), cell.since.rend(),
                     [](const Access& access) { return access.has(Access::kWrite); });
    const Access& write = atomic == cell.since.rend() ? cell.write : *atomic;
    const bool arrived =
        observer.knows(write.stamp) || write.stamp.actor.same_core(observer.clock.core());
    return arrived ? nullptr : &*cell.old;
}

uint64_t poison_unwritten(Shadow& shadow, uint64_t address, uint64_t bytes) {
    uint64_t unwritten = 0;
    shadow.visit(address, address + bytes, [&](uint64_t begin, Cell& cell) {
        if (cell.written()) return;
        poison(begin, cell);
        unwritten += cell.end - begin;
    });
    return unwritten;
}

void report_never_written(const Access& access, uint64_t address, uint64_t bytes, bool warning) {
    // Counted apart, so that a warning cannot hide a later error on the same line.
    if (already_reported(rule::kNeverWritten, access.site, warning)) return;
    report({rule::kNeverWritten,
            format("%s reads %s, which nothing has written", describe_actor(access.core()).c_str(),
                   describe_bytes(address, bytes).c_str()),
            "write or zero these bytes first, or correct the offset or length of the read",
            {{access.site, access.core()}},
            warning});
}

}  // namespace shmemtest::model
