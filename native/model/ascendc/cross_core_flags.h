// Counters between the cores of one kernel: CrossCoreSetFlag and CrossCoreWaitFlag.
#pragma once

#include <deque>
#include <map>

#include "checker/clock.h"
#include "simulation/cores/core_part.h"

namespace shmemtest::model {

struct CrossCoreFlags : CorePart {
    // One count of a counter, or one set that still waits for its partners' sets.
    struct Token {
        Clock clock;
        Place origin;
        uint64_t arrow;
    };
    using Tokens = std::deque<Token>;

    struct Counter {
        Tokens tokens;
        // For each count that is not yet known to have been taken: the wait that took it.
        std::deque<Stamp> waits;
    };

    // Reports the sets that are left over.
    void on_retire(Core& core) override;

    std::map<int, Counter> counters;                    // By id.
    std::map<std::pair<int, int>, Tokens> unpartnered;  // By mode and id.
};

}  // namespace shmemtest::model
