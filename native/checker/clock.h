// Sparse clocks: sets of events known to have completed.
#pragma once

#include "checker/actor.h"
#include "checker/arena.h"

namespace shmemtest::model {

// Runs of ticks rather than one maximum per actor, because DMA completes out of order: knowing
// that one request has landed says nothing of the request before it.
class EventSet {
public:
    bool empty() const { return runs_.empty(); }
    bool contains(Stamp stamp) const;
    bool contains_later(Stamp stamp) const;
    void add(Actor actor, uint64_t first, uint64_t last);
    void join(const EventSet& other);
    bool operator==(const EventSet& other) const { return runs_ == other.runs_; }

private:
    struct Run {
        Actor actor;
        uint64_t first;
        uint64_t last;

        bool operator<(const Run& other) const {
            return actor == other.actor ? first < other.first : actor < other.actor;
        }
        bool operator==(const Run& other) const {
            return actor == other.actor && first == other.first && last == other.last;
        }
    };

    SharedVector<Run>::const_iterator first_reaching(Stamp stamp) const;
    void coalesce();
    void drop_units_of_whole_writes();

    SharedVector<Run> runs_;  // Sorted and disjoint.
};

// An event set in two parts, so that copies are cheap: a large part that everyone who left the
// same barrier shares, and the little learnt since.
class Clock {
public:
    bool empty() const { return !settled_ && recent_.empty(); }
    bool contains(Stamp stamp) const {
        return recent_.contains(stamp) || (settled_ && settled_->contains(stamp));
    }
    bool contains_later(Stamp stamp) const {
        return recent_.contains_later(stamp) || (settled_ && settled_->contains_later(stamp));
    }
    void add(Actor actor, uint64_t first, uint64_t last) { recent_.add(actor, first, last); }
    void join(const Clock& other);
    // Moves everything into the shared part.
    void settle();

private:
    Shared<EventSet> settled_;
    EventSet recent_;
};

}  // namespace shmemtest::model
