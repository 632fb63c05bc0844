// Holds each access against the shadow: two accesses to one byte race unless both read, or the
// later one knows that the earlier has completed.
#pragma once

#include "checker/core_clock.h"
#include "checker/shadow.h"

namespace shmemtest::model {

// The last flag or barrier that a core executed, for saying why it does not help.
struct LastEdge {
    SiteId site = 0;
    uint64_t order = 0;
    Lane from = kScalar;
    Lane to = kScalar;
};

// Who is making an access.
struct Observer {
    bool knows(Stamp stamp) const { return clock.knows(lane, stamp); }

    CoreClock& clock;
    Lane lane;
    bool auto_sync = true;
    LastEdge last_edge = {};
};

struct Conflict {
    const Access& earlier;
    const Access& later;
    const Cell& cell;
    uint64_t address;
    uint64_t bytes;
};

// Checks and records an access. Bytes never written are poisoned before anything can read them.
void record_access(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& access,
                   const Observer& observer);

// Makes the bytes a flag: polling them acquires the clock. Atomics add to what is there.
void publish(Shadow& shadow, uint64_t address, uint64_t bytes, const Shared<Clock>& clock,
             bool accumulate = false);
void acquire_published(const Shadow& shadow, uint64_t address, uint64_t bytes,
                       const Observer& observer);
// The cell's previous value, if nothing says that its last write has reached this observer.
const OldValue* value_still_visible(const Cell& cell, const Observer& observer);

// Poisons what was never written. Returns how many such bytes there were.
uint64_t poison_unwritten(Shadow& shadow, uint64_t address, uint64_t bytes);
void report_never_written(const Access& access, uint64_t address, uint64_t bytes, bool warning);

// Defined in race_report.cpp.
void report_race(const Conflict& conflict, const Observer& observer);
bool auto_sync_covers(const Access& earlier, const Access& later);

}  // namespace shmemtest::model
