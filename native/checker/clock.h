// Sparse clocks: sets of events known to have completed.
#pragma once

#include "checker/settled_events.h"

namespace shmemtest::model {

// An event set in two parts, so that copies are cheap: a large part that everyone who left the
// same barrier shares, and the little learnt since.
class Clock {
public:
    bool empty() const { return settled_.empty() && recent_.empty(); }
    bool contains(Stamp stamp) const {
        return recent_.contains(stamp) || settled_.end_of_run(stamp) != 0;
    }
    bool contains_later(Stamp stamp) const {
        return recent_.contains_later(stamp) || settled_.contains_later(stamp);
    }
    // How many of the actor's events are here, from its first on and without a gap.
    uint64_t known_through(Actor actor) const;
    const EventSet& recent() const { return recent_; }

    void add(Actor actor, uint64_t first, uint64_t last);
    // The runs are sorted.
    Clock with(const EventSet::Run* begin, const EventSet::Run* end) const;
    void join(const Clock& other);
    // Moves everything into the shared part.
    void settle();
    // For a clock that is often copied. It leaves room for a copy to learn more without settling.
    void keep_small();

private:
    SettledEvents settled_;
    EventSet recent_;
};

}  // namespace shmemtest::model
