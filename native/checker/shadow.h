// The last write and the reads since, for each interval of bytes.
#pragma once

#include "checker/clock.h"
#include "checker/finding.h"

namespace shmemtest::model {

// A write up to this size may set a flag, and so publishes a clock.
constexpr uint64_t kFlagBytes = 512;
// A read up to this size may be a poll, of one flag or of a row of them.
constexpr uint64_t kPollBytes = 4096;

struct Access {
    enum Trait : uint16_t {
        kWrite = 1 << 0,
        kFlagSized = 1 << 1,
        kSignal = 1 << 2,      // Made by a signal call.
        kAtomic = 1 << 3,      // Commutes with other atomics.
        kAutoSynced = 1 << 4,  // A scalar tensor access, which the compiler can see.
        kDirty = 1 << 5,       // A scalar store still in its core's cache.
        kWriteBack = 1 << 6,   // A whole cache line on its way to memory.
        kFree = 1 << 7,
        kLandsLater = 1 << 8,
        kReplacesPut = 1 << 9,
        kQueueUse = 1 << 10,      // Not memory: one peer's UDMA queue.
        kWait = 1 << 11,          // The read that ends a wait call.
        kScratch = 1 << 12,       // SHMEM's own use of UB.
        kUncached = 1 << 13,      // By the scalar unit, past its cache.
        kSeesOldValue = 1 << 14,  // A wait that the word's previous value satisfies.
    };

    bool has(uint16_t any_of) const { return traits & any_of; }
    bool is_udma() const { return stamp.actor.is_udma(); }
    // The core that made it, which for UDMA is not the stamp's actor.
    Actor core() const { return is_udma() ? issuer.actor : stamp.actor; }
    bool same_event(const Access& other) const {
        return stamp == other.stamp && site == other.site && traits == other.traits;
    }

    Stamp stamp;   // Tick 0: no access.
    Stamp issuer;  // Of a UDMA request, its issue; of a flushed store, the store itself.
    SiteId site = 0;
    uint64_t order = 0;  // Position in the run's one sequence of events.
    // Of a signal, what it sets; of a load into UB, how far away its source lies, if that is one
    // run.
    uint64_t signal_value = 0;
    uint16_t traits = 0;
};

// What a flag held before its last write, and what a reader of that value could rely on.
struct OldValue {
    const uint8_t* at(uint64_t address) const { return bytes.data() + (address - begin); }

    uint64_t begin;
    SharedVector<uint8_t> bytes;
    Shared<Clock> published;
};

struct Cell {
    bool written() const { return write.stamp.tick != 0; }

    uint64_t end = 0;
    Access write;
    SharedVector<Access> since;  // Reads and atomics.
    Shared<Clock> published;     // What a poll of these bytes acquires.
    Shared<OldValue> old;
};

class Shadow {
public:
    // Splits and creates cells until they tile the range exactly, then calls visit(begin, cell).
    template <class Visit>
    void visit(uint64_t begin, uint64_t end, Visit visit) {
        auto cell = split(begin);
        for (uint64_t at = begin; at < end; at = (cell++)->second.end) {
            if (cell == cells_.end() || cell->first > at) {
                const uint64_t gap_end = cell == cells_.end() ? end : std::min(end, cell->first);
                cell = cells_.emplace_hint(cell, at, Cell{gap_end, {}, {}, {}, {}});
            } else if (cell->second.end > end) {
                cut(cell, end);
            }
            visit(at, cell->second);
        }
    }

    // Calls look(begin, cell) for the cells that overlap the range, changing none.
    template <class Look>
    void look(uint64_t begin, uint64_t end, Look look) const {
        auto cell = cells_.upper_bound(begin);
        if (cell != cells_.begin() && std::prev(cell)->second.end > begin) --cell;
        for (; cell != cells_.end() && cell->first < end; ++cell) look(cell->first, cell->second);
    }

    // Merges equal neighbours in and just before the range.
    void tidy(uint64_t begin, uint64_t end);
    void forget(uint64_t begin, uint64_t end);
    void clear() { cells_.clear(); }

private:
    using Cells = SharedMap<uint64_t, Cell>;

    // Returns the first cell at or after the address, cutting one that straddles it.
    Cells::iterator split(uint64_t address);
    Cells::iterator cut(Cells::iterator cell, uint64_t address);

    Cells cells_;
};

}  // namespace shmemtest::model
