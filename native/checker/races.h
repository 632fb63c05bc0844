// Holds each access against the shadow: two accesses to one byte race unless both read, or the
// later one knows that the earlier has completed.
#pragma once

#include "checker/shadow.h"
#include "checker/taint.h"

namespace shmemtest::model {

struct Conflict {
    const Access& earlier;
    const Access& later;
    const Cell& cell;
    uint64_t address;
    uint64_t bytes;
};

// A conflict that nothing orders, with all that any process needs to report it later.
struct Race {
    const Access& read() const { return earlier.has(Access::kWrite) ? later : earlier; }
    const Access& write() const { return earlier.has(Access::kWrite) ? earlier : later; }

    Access earlier;
    Access later;
    uint64_t address;
    uint64_t bytes;
    // What the later access knew of the earlier.
    bool knows_issue = false;
    bool knows_later_request = false;
    bool knows_other_unit = false;
    bool follows_put = false;
    bool auto_sync = false;
    LastEdge last_edge = {};
    // The races that this one stands for; and, in each of those, this one's sites.
    Shared<SharedVector<Race>> hidden = {};
    std::array<SiteId, 2> behind = {};
};

// Checks and records an access. Bytes never written are poisoned before anything can read them.
// `found` is given those of a read, and the tainted ones.
void record_access(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& access,
                   const Observer& observer, Taints* found = nullptr);

// For a request whose write was recorded at its issue, just before the bytes change. With no
// clock, the request turns out to write nothing.
void record_landing(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& request,
                    const Shared<Clock>& published);

// Acquires all that the writers of the bytes' present value had completed.
void acquire_published(const Shadow& shadow, uint64_t address, uint64_t bytes,
                       const Observer& observer);

// Returns how many bytes nothing has written.
uint64_t poison_unwritten(Shadow& shadow, uint64_t address, uint64_t bytes);

// Whether the two may happen in either order.
bool commute(const Access& earlier, const Access& later);

// Defined in race_report.cpp.
Race race_between(const Conflict& conflict, const Observer& observer);
void report_race(const Race& race);
void report_unflushed(const Race& race);
bool auto_sync_covers(const Access& earlier, const Access& later);

}  // namespace shmemtest::model
