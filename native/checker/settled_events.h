// A large set of events that many clocks share. It is kept in parts, none of which spans two ranks.
// A copy is one pointer, a change copies only the parts that it touches, and a join looks only into
// the parts in which the two differ.
#pragma once

#include "checker/event_set.h"

namespace shmemtest::model {

class SettledEvents {
public:
    bool empty() const { return !index_; }
    bool contains_later(Stamp stamp) const;
    // The last tick of a run that holds the stamp, or 0.
    uint64_t end_of_run(Stamp stamp) const;

    void add(const EventSet& events);
    void join(const SettledEvents& other);

private:
    // Names one state of a set, and a few other sets that are known to lie within it.
    class Lineage {
    public:
        bool covers(const Lineage& other) const;
        void note_that_it_covers(const Lineage& other) const;
        Lineage grown() const;

    private:
        uint64_t name_ = arena().new_name();
        mutable std::array<uint64_t, 4> covered_ = {};
    };

    struct Part {
        EventSet events;
        Lineage lineage;
    };

    struct Entry {
        Stamp end;
        Shared<Part> part;
    };

    struct Index {
        SharedVector<Entry> entries;  // Sorted and disjoint.
        Lineage lineage;
    };

    using Run = EventSet::Run;

    size_t first_reaching(Stamp stamp) const;
    size_t place_for(const Run& run) const;
    bool has_part_for(size_t place, const Run& run) const;
    const Run* absorb(const Run* begin, const Run* end, const Shared<Part>& source);
    void replace(size_t first, size_t last, const std::vector<Shared<Part>>& parts);

    Shared<Index> index_;
};

}  // namespace shmemtest::model
