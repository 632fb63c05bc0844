// One read or write, and who makes it.
#pragma once

#include <algorithm>

#include "checker/core_clock.h"
#include "checker/finding.h"

namespace shmemtest::model {

// What a wait saw when it ended, in case a race should follow from it.
struct PastWait {
    struct Writer {
        Actor core;
        SiteId site;
        uint64_t order;
    };

    struct Word {
        bool is_written_by(int slot) const {
            return std::find(slots.begin(), slots.end(), slot) != slots.end();
        }

        uint64_t address;
        uint64_t bytes;
        long double value;
        bool is_count;
        bool is_stale;                 // The waiter knew this value already, or there is a newer.
        SharedVector<Writer> writers;  // Of the value and of those before it, newest first.
        bool is_own = false;           // No core but the waiter is known to write it.
        SharedVector<int> slots = {};  // Every rank that is known to write the word.
    };

    SiteId site = 0;  // 0 marks the end of a kernel.
    uint64_t order = 0;
    uint64_t address = 0;
    SharedVector<Word> words = {};
    Shared<PastWait> previous = {};
    uint32_t depth = 0;
};

// What has become of the bytes that a copy brought on chip.
struct Fetch {
    bool is_by_wait = false;
    bool was_looked_at = false;  // By the scalar unit.
    bool was_worked_on = false;  // By any other pipe.
    // Of a wait's bytes, those that went on to global memory, and so were more than a flag: the
    // ends of ranges, by their starts.
    SharedMap<uint64_t, uint64_t> used = {};
};

struct Access {
    enum Trait : uint16_t {
        kWrite = 1 << 0,
        kGlobal = 1 << 1,
        kSignal = 1 << 2,      // Made by a signal call.
        kAtomic = 1 << 3,      // Commutes with other atomics.
        kAutoSynced = 1 << 4,  // A scalar tensor access, which the compiler can see.
        kDirty = 1 << 5,       // A scalar store still in its core's cache.
        kWriteBack = 1 << 6,   // A whole cache line on its way to memory.
        kFree = 1 << 7,
        kLandsLater = 1 << 8,
        kReplacesPut = 1 << 9,
        kStrided = 1 << 10,        // One of several blocks that the operation writes.
        kWait = 1 << 11,           // The read of a wait or test call.
        kScratch = 1 << 12,        // SHMEM's own use of UB.
        kUncached = 1 << 13,       // By the scalar unit, past its cache.
        kConsumed = 1 << 14,       // A read whose value counts, whatever is read later.
        kTakesDelivery = 1 << 15,  // Its core's first read of what another has sent.
    };

    bool has(uint16_t any_of) const { return traits & any_of; }
    bool is_udma() const { return stamp.actor.is_udma(); }
    // The core that made it, which for UDMA is not the stamp's actor.
    Actor core() const { return is_udma() ? issuer.actor : stamp.actor; }
    bool same_event(const Access& other) const {
        return stamp == other.stamp && site == other.site && traits == other.traits;
    }

    Stamp stamp;  // Tick 0: no access.
    Stamp
        issuer;  // Of a request or a pipe's copy, its issue; of a flushed store, the store itself.
    SiteId site = 0;
    uint64_t order = 0;   // Position in the run's one sequence of events.
    uint64_t issued = 0;  // Of a request, its first order. It gets another when it lands.
    // Of a signal, what it sets; of a load into UB, how far away its source lies, if that is one
    // run; of a copy's read of global memory, where its first block starts.
    uint64_t signal_value = 0;
    uint16_t traits = 0;
    // Of a write: all know it, and it may stand for its neighbours. See retirement.h.
    bool is_retired = false;
    uint32_t bytes = 0;  // Of a read of global memory.
    Shared<PastWait> after = {};
    Shared<Fetch> fetch = {};
};

// The last flag or barrier that a core executed, for saying why it does not help.
struct LastEdge {
    SiteId site = 0;
    uint64_t order = 0;
    Pipe from = kScalar;
    Pipe to = kScalar;
};

// Who is making an access.
struct Observer {
    bool knows(Stamp stamp) const { return clock.knows(pipe, stamp); }
    // The first of the bytes that the write may not have reached yet, or `end`.
    uint64_t first_unarrived(Stamp write, uint64_t begin, uint64_t end) const {
        if (knows(write)) return end;
        while (begin < end && knows(unit_of(write, begin))) begin = unit_end(begin);
        return std::min(begin, end);
    }

    CoreClock& clock;
    Pipe pipe;
    bool auto_sync = true;
    LastEdge last_edge = {};
};

}  // namespace shmemtest::model
