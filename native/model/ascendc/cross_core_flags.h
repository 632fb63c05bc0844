// Counters between the cores of one kernel: CrossCoreSetFlag and CrossCoreWaitFlag.
#pragma once

#include <deque>
#include <map>

#include "checker/clock.h"
#include "checker/finding.h"

namespace shmemtest::model {

class Core;

struct CrossCoreFlags {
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

    void report_leftovers(const Core& core) const;

    std::map<int, Counter> counters;                    // By id.
    std::map<std::pair<int, int>, Tokens> unpartnered;  // By mode and id.
    uint32_t ids_set = 0;

    struct Ffts {
        uint64_t address = 0;
        SiteId wrongly_set_at = 0;
    } ffts;
};

}  // namespace shmemtest::model
