#include "checker/history.h"

#include <algorithm>
#include <cstring>

#include "checker/shadow.h"
#include "checker/unset_heap.h"

namespace shmemtest::model {
namespace {

// What to keep is a matter of memory alone. A reader of contents that were not kept is tried with
// made-up ones, and cannot be taken back past the oldest write that was.
constexpr uint64_t kAlwaysKeptBytes = 4 << 10;
constexpr uint64_t kKeptBytesOfFlags = 1 << 20;
constexpr uint64_t kWordBytes = 64;
constexpr uint32_t kVersionsOfAWord = 16;

const uint8_t* memory(uint64_t address) { return reinterpret_cast<const uint8_t*>(address); }

struct Run {
    uint64_t begin;
    uint64_t end;
    Shared<Version> history;
};

Shared<Contents> keep_contents(const Run& run, bool may_hold_flags) {
    const uint64_t bytes = run.end - run.begin;
    const uint8_t* first = memory(run.begin);
    uint64_t kept = bytes;
    if (bytes > kUnitBytes && std::memcmp(first, first + kUnitBytes, bytes - kUnitBytes) == 0) {
        kept = std::memcmp(first, first + 8, kUnitBytes - 8) == 0 ? 8 : kUnitBytes;
    } else if (bytes > (may_hold_flags ? kKeptBytesOfFlags : kAlwaysKeptBytes)) {
        return {};
    }
    Contents contents{run.begin, SharedVector<uint8_t>(kept)};
    std::memcpy(contents.pattern.data(), first, kept);
    return Shared<Contents>(std::move(contents));
}

bool falls(const Run& run, const Shared<Contents>& before, const Shared<Contents>& after) {
    if (!before || !after || run.end - run.begin > kWordBytes) return true;
    // As words of four bytes, each from its most significant.
    for (uint64_t word = run.begin; word < run.end; word += 4) {
        for (uint64_t at = std::min(word + 4, run.end); at-- > word;) {
            if (before->at(at) > after->at(at)) return true;
            if (before->at(at) < after->at(at)) break;
        }
    }
    return false;
}

Stamp last_fall(const Run& run, const Version* version, Shared<Contents> after) {
    for (; version && !version->is_first; version = version->previous.get()) {
        if (version->is_cut) return version->last_fall;
        if (falls(run, version->before, after)) return version->stamp;
        after = version->before;
    }
    return {};
}

// The last of them keeps its order, but no longer what came before it.
Shared<Version> newest_of(const Run& run, const Shared<Version>& chain,
                          const Shared<Contents>& after, uint32_t count) {
    Version copy = *chain;
    copy.depth = count - 1;
    if (count > 1) {
        copy.previous = newest_of(run, chain->previous, chain->before, count - 1);
    } else {
        copy.last_fall = last_fall(run, chain.get(), after);
        copy.is_cut = true;
        copy.before = {};
        copy.previous = {};
    }
    return Shared<Version>(std::move(copy));
}

Shared<Version> follow(const Run& run, Version version, bool may_hold_flags) {
    const Shared<Version>& last = run.history;
    if (last && !last->published && last->core.same_core(version.core) && !version.published) {
        // No other core has seen the store that this one replaces.
        Version again = *last;
        again.site = version.site;
        return Shared<Version>(std::move(again));
    }
    if (version.is_first) {
        version.before = Shared<Contents>({run.begin, {unwritten_byte(run.begin)}});
    } else {
        version.before = last && last->fill ? last->fill : keep_contents(run, may_hold_flags);
    }
    if (!last) return Shared<Version>(std::move(version));
    if (version.traits & Access::kAtomic && last->published) {
        Clock both = *last->published;
        both.join(*version.published);
        version.published = Shared<Clock>(std::move(both));
    }
    const uint32_t most = run.end - run.begin <= kWordBytes ? kVersionsOfAWord : 1;
    version.previous =
        last->depth + 1 < 2 * most ? last : newest_of(run, last, version.before, most);
    version.depth = version.previous->depth + 1;
    return Shared<Version>(std::move(version));
}

// A core sees its own scalar stores at once, but its copies land as late as another core's.
bool can_lag(Stamp write, const Observer& reader) {
    const Actor writer = write.actor;
    return !writer.same_core(reader.clock.core()) || writer.pipe() == kMte3 ||
           writer.pipe() == kFix;
}

bool is_unknown(const Version& version, uint64_t address, const Observer& reader) {
    return version.published && can_lag(version.stamp, reader) &&
           reader.first_unarrived(version.stamp, address, address + 1) == address;
}

const Version* last_write(const Shadow& shadow, uint64_t address) {
    const Version* last = nullptr;
    shadow.look(address, address + 1,
                [&](uint64_t, const Cell& cell) { last = cell.history.get(); });
    return last;
}

const Version* last_plain_write(const Shadow& shadow, uint64_t address) {
    const Version* plain = last_write(shadow, address);
    while (plain && plain->traits & Access::kAtomic) plain = plain->previous.get();
    return plain;
}

}  // namespace

void add_version(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& write,
                 const Shared<Clock>& published) {
    std::vector<Run> runs;
    bool polled = false;
    shadow.visit(address, address + bytes, [&](uint64_t begin, const Cell& cell) {
        polled |= cell.polled;
        if (runs.empty() || !(runs.back().history == cell.history))
            runs.push_back({begin, 0, cell.history});
        runs.back().end = cell.end;
    });
    Version version{write.stamp, write.core(), write.site, write.order,
                    bytes,       write.traits, published};
    const auto attach = [&](const Run& run, bool may_hold_flags) {
        const Shared<Version> added = follow(run, version, may_hold_flags);
        shadow.visit(run.begin, run.end, [&](uint64_t, Cell& cell) { cell.history = added; });
    };
    if (runs.size() > 1 && bytes > kUnitBytes && !write.has(Access::kAtomic)) {
        // One version for it all, so that the cells can merge again.
        for (const Run& run : runs) {
            if (!run.history && bytes <= kKeptBytesOfFlags)
                std::memset(reinterpret_cast<void*>(run.begin), unwritten_byte(run.begin),
                            run.end - run.begin);
        }
        return attach({address, address + bytes, {}}, true);
    }
    for (const Run& run : runs) {
        version.is_first = !run.history;
        attach(run, polled);
    }
}

void note_fill(Shadow& shadow, uint64_t address, uint64_t bytes, uint8_t value) {
    const Shared<Contents> fill({address, {value}});
    shadow.look(address, address + bytes,
                [&](uint64_t, const Cell& cell) { cell.history.edit().fill = fill; });
}

Views::Views(const Shadow& shadow, uint64_t begin, uint64_t end, const Observer& reader)
    : begin(begin), end(end), reader_(reader.clock.core()) {
    shadow.look(begin, end, [&](uint64_t cell_begin, const Cell& cell) {
        Part part{std::max(begin, cell_begin), std::min(end, cell.end), cell.history, 0, {}};
        const Version* version = part.newest.get();
        for (; version && version->before && is_unknown(*version, part.begin, reader);
             version = version->previous.get()) {
            older_.push_back(version->order);
            ++part.unknown;
        }
        if (version && version->is_cut && is_unknown(*version, part.begin, reader)) {
            const Stamp fall = version->last_fall;
            lacks_forgotten_ = true;
            forgotten_fell_ |=
                fall.tick != 0 && reader.first_unarrived(fall, part.begin, part.end) < part.end;
        }
        // A request's atomic is one unit, so its version and all later ones publish it.
        const Since& since = cell.since;
        auto access = since.has_idle_atomic ? since.begin() : since.first_other();
        for (; since.kinds & Since::kAtomics && access != since.end(); ++access) {
            if (access->has(Access::kWrite) && !access->has(Access::kLandsLater))
                part.atomics.emplace_back(access->stamp, access->order);
        }
        if (part.newest) parts_.push_back(std::move(part));
    });
    std::sort(older_.begin(), older_.end());
    older_.erase(std::unique(older_.begin(), older_.end()), older_.end());
}

std::pair<const Version*, const Version*> Views::Part::around(uint64_t view) const {
    const Version* lacked = nullptr;
    const Version* seen = newest.get();
    for (size_t count = 0; count < unknown && seen->order >= view; ++count)
        lacked = std::exchange(seen, seen->previous.get());
    return {lacked, seen};
}

bool Views::starts_unwritten() const {
    return std::all_of(parts_.begin(), parts_.end(), [&](const Part& part) {
        const Version* lacked = part.around(oldest()).first;
        return lacked && lacked->is_first;
    });
}

// A count that only rose cannot have ended the wait, if the two oldest that are kept do not.
bool Views::is_undecided(uint64_t view) const {
    return lacks_forgotten_ && (forgotten_fell_ || older_.size() < 2 || view <= older_[1]);
}

std::vector<uint8_t> Views::contents(uint64_t view) const {
    std::vector<uint8_t> bytes(memory(begin), memory(end));
    for (const Part& part : parts_) {
        const Version* lacked = part.around(view).first;
        for (uint64_t address = part.begin; lacked && address < part.end; ++address)
            bytes[address - begin] = lacked->before->at(address);
    }
    return bytes;
}

Stamp Views::first_lacked(uint64_t view) const {
    for (const Part& part : parts_) {
        const Version* lacked = part.around(view).first;
        if (lacked && lacked->order == view) return lacked->stamp;
    }
    return {};
}

Clock Views::order_of(uint64_t view) const {
    Clock clock;
    const auto add_unit = [&](Stamp write, uint64_t address) {
        const Stamp unit = unit_of(write, address);
        if (!clock.contains(write)) clock.add(unit.actor, unit.tick, unit.tick);
    };
    for (const Part& part : parts_) {
        const Version* seen = part.around(view).second;
        if (!seen || !seen->published) continue;
        clock.join(*seen->published);
        add_unit(seen->stamp, part.begin);
        for (const auto& [stamp, order] : part.atomics) {
            if (order < view) add_unit(stamp, part.begin);
        }
    }
    return clock;
}

PastWait::Word Views::describe(uint64_t view) const {
    const std::vector<uint8_t> bytes = contents(view);
    int64_t wide = 0;
    int32_t narrow = 0;
    std::memcpy(&wide, bytes.data(), std::min(bytes.size(), sizeof wide));
    std::memcpy(&narrow, &wide, sizeof narrow);
    const long double value = bytes.size() == sizeof wide ? wide : narrow;
    PastWait::Word word{begin, end - begin, value, false, true, {}};
    if (parts_.empty()) return word;
    const Part& part = parts_.front();
    const Version* seen = part.around(view).second;
    word.is_count = seen && seen->traits & Access::kAtomic;
    word.is_stale = view != kNewest || part.unknown == 0;
    for (; seen; seen = seen->previous.get())
        word.writers.push_back({seen->core, seen->site, seen->order});
    bool has_other_writers = false;
    for (const Version* any = part.newest.get(); any; any = any->previous.get()) {
        if (any->core.is_host()) continue;
        if (!word.is_written_by(any->core.slot())) word.slots.push_back(any->core.slot());
        has_other_writers |= !any->core.same_core(reader_);
    }
    word.is_own = !word.slots.empty() && !has_other_writers;
    return word;
}

std::vector<std::pair<uint64_t, uint64_t>> racing_units(const Shadow& shadow, uint64_t begin,
                                                        uint64_t end, const Access& read,
                                                        const Observer& reader) {
    std::vector<std::pair<uint64_t, uint64_t>> units;
    Stamp last_write;
    shadow.look(begin, end, [&](uint64_t cell_begin, const Cell& cell) {
        const Version* newest = cell.history.get();
        if (!newest || !newest->published) return;
        const uint64_t to = std::min(end, cell.end);
        const auto first_racing = [&](uint64_t from) {
            uint64_t first = to;
            const auto consider = [&](Stamp write) {
                if (can_lag(write, reader))
                    first = std::min(first, reader.first_unarrived(write, from, to));
            };
            if (read.has(Access::kAtomic)) {
                if (!cell.write.has(Access::kLandsLater)) consider(cell.write.stamp);
                return first;
            }
            consider(newest->stamp);
            cell.since.for_each_write([&](const Access& access) {
                if (!access.has(Access::kLandsLater)) consider(access.stamp);
            });
            return first;
        };
        for (uint64_t at = std::max(begin, cell_begin); at < to && (at = first_racing(at)) < to;) {
            const uint64_t stop = std::min(to, unit_end(at));
            const bool goes_on = !units.empty() && units.back().second == at &&
                                 at % kUnitBytes != 0 && last_write == newest->stamp;
            if (!goes_on) units.emplace_back(at, 0);
            units.back().second = at = stop;
            last_write = newest->stamp;
        }
    });
    return units;
}

bool was_overwritten(const Shadow& shadow, uint64_t address, uint64_t bytes) {
    const Version* plain = last_plain_write(shadow, address);
    return plain && !plain->core.is_host() && plain->bytes > std::max(bytes, kWordBytes);
}

std::string describe_last_write(const Shadow& shadow, uint64_t address, uint64_t bytes) {
    if (was_overwritten(shadow, address, bytes)) {
        const Version& plain = *last_plain_write(shadow, address);
        return format("a write of %lu bytes by %s at %s covered them", plain.bytes,
                      describe_actor(plain.core).c_str(), at(plain.site).c_str());
    }
    const Version* last = last_write(shadow, address);
    if (!last) return "nothing has written them";
    if (last->core.is_host()) return "a host wrote them last";
    return format("%s wrote them last, at %s", describe_actor(last->core).c_str(),
                  at(last->site).c_str());
}

}  // namespace shmemtest::model
