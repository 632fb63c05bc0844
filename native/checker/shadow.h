// The last write and the reads since, for each interval of bytes.
#pragma once

#include "checker/access.h"
#include "checker/history.h"

namespace shmemtest::model {

// Marks bytes that were made from others which must not be used freely.
struct Taint {
    bool is_garbage() const { return !fetch; }

    // The read that they came through: of bytes that nothing wrote, or by a wait.
    SiteId site;
    Actor reader;
    Shared<Fetch> fetch = {};
    uint64_t source = 0;
    uint64_t source_end = 0;
    // A second fetch, of bytes that were computed from two.
    Shared<Taint> also = {};
    uint32_t depth = 0;
    bool is_scratch = false;  // The call at the site used the bytes as its work space.
};

// An access that a write has replaced. See displaced.h.
struct Displaced {
    Access access;
    uint64_t begin;
    uint64_t end;
    SiteId raced_with;  // The write's site, or 0 if the two were ordered.
};

// The reads and atomics since a cell's last write. UDMA requests are unordered, so any number of
// them may be here; they stand first, in the order of their issue, and most work passes them by.
struct Since {
    enum Kind : uint8_t { kReads = 1, kAtomics = 2, kWriteBacks = 4 };

    static Kind kind_of(const Access& access) {
        return access.has(Access::kWriteBack) ? kWriteBacks
               : access.has(Access::kWrite)   ? kAtomics
                                              : kReads;
    }

    auto begin() const { return all.begin(); }
    auto end() const { return all.end(); }
    auto first_other() const { return begin() + requests; }
    template <class Act>
    void for_each_write(Act act) const {
        for (size_t index = 0; kinds & kAtomics && index < all.size(); ++index) {
            if (all[index].has(Access::kWrite)) act(all[index]);
        }
    }

    // Keeps a little room, since most bytes are soon read again.
    void clear() {
        all.clear();
        if (all.capacity() > 2) all.shrink_to_fit();
        requests = requests_when_pruned = kinds = kinds_of_requests = 0;
        has_idle_atomic = false;
    }

    SharedVector<Access> all;
    uint32_t requests = 0;
    uint32_t requests_when_pruned = 0;
    uint8_t kinds = 0;
    uint8_t kinds_of_requests = 0;
    bool has_idle_atomic = false;  // A request that landed and wrote nothing, as a swap may.
};

struct Cell {
    bool written() const { return write.stamp.tick != 0; }
    bool defined() const { return written() && !(taint && taint->is_garbage()); }

    uint64_t end = 0;
    Access write = {};
    Since since = {};
    Shared<Version> history = {};  // Of global memory: the writes that have landed.
    Shared<Taint> taint = {};
    Shared<SharedVector<Displaced>> displaced = {};
    bool displaced_by_race = false;  // False if no entry of that list raced with its write.
    bool polled = false;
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
                cell = cells_.emplace_hint(cell, at, Cell{gap_end});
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

    // Calls edit(begin, cell) for the cells that start in the range, making none.
    template <class Edit>
    void edit(uint64_t begin, uint64_t end, Edit edit) {
        for (auto cell = cells_.lower_bound(begin); cell != cells_.end() && cell->first < end;
             ++cell)
            edit(cell->first, cell->second);
    }

    size_t size() const { return cells_.size(); }
    // Merges equal neighbours in and just before the range.
    void tidy(uint64_t begin, uint64_t end);
    void forget(uint64_t begin, uint64_t end);
    void clear() { cells_.clear(); }

    // Counts the steps that accesses have taken through long lists, which a sweep may shorten.
    uint64_t steps_in_long_lists = 0;

private:
    using Cells = SharedMap<uint64_t, Cell>;

    // Returns the first cell at or after the address, cutting one that straddles it.
    Cells::iterator split(uint64_t address);
    Cells::iterator cut(Cells::iterator cell, uint64_t address);

    Cells cells_;
};

}  // namespace shmemtest::model
