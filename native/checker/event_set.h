// A set of events that are known to have completed.
#pragma once

#include "checker/actor.h"
#include "checker/arena.h"

namespace shmemtest::model {

// Runs of ticks rather than one maximum per actor, because DMA completes out of order: knowing
// that one request has landed says nothing of the request before it.
class EventSet {
public:
    struct Run {
        Stamp start() const { return {actor, first}; }
        Stamp end() const { return {actor, last}; }
        bool operator==(const Run& other) const {
            return actor == other.actor && first == other.first && last == other.last;
        }

        Actor actor;
        uint64_t first;
        uint64_t last;
    };

    EventSet() = default;
    // Wherever runs are passed, they are sorted.
    EventSet(const Run* begin, const Run* end) : runs_(begin, end) {}

    bool empty() const { return runs_.empty(); }
    size_t size() const { return runs_.size(); }
    const Run* begin() const { return runs_.data(); }
    const Run* end() const { return begin() + size(); }
    bool operator==(const EventSet& other) const { return runs_ == other.runs_; }

    bool contains(Stamp stamp) const { return end_of_run(stamp) != 0; }
    bool contains_later(Stamp stamp) const;
    // The last tick of the run that holds the stamp, or 0.
    uint64_t end_of_run(Stamp stamp) const;
    // Whether the run would be kept apart, after all of these.
    bool ends_before(const Run& run) const;

    void add(const Run* begin, const Run* end);
    EventSet with(const Run* begin, const Run* end) const;

private:
    // Sorted and disjoint. The units of a write are left out once the whole of it is here.
    SharedVector<Run> runs_;
};

}  // namespace shmemtest::model
