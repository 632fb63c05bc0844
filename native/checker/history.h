// The last few values of global memory, any of which a reader may yet be given.
#pragma once

#include "checker/access.h"

namespace shmemtest::model {

class Shadow;

// A NaN in every float format, and a conspicuous integer.
constexpr uint8_t kPoisonByte = 0xff;

// What a range of bytes held. A pattern that repeats is kept once.
struct Contents {
    uint8_t at(uint64_t address) const { return pattern[(address - begin) % pattern.size()]; }

    uint64_t begin;
    SharedVector<uint8_t> pattern;
};

// A write that has landed.
struct Version {
    Stamp stamp;
    Actor core;
    SiteId site;
    uint64_t order;
    uint64_t bytes;
    uint16_t traits;
    Shared<Clock> published;  // What its writer had completed. Null until a store is flushed.
    bool is_first = false;    // Nothing had written these bytes before.
    Shared<Contents> before = {};
    Shared<Contents> fill = {};  // What it wrote, if that was one byte throughout.
    Shared<Version> previous = {};
    uint32_t depth = 0;
    // Of the last in a chain that was cut short: the values before it are forgotten. They only rose
    // after `last_fall`.
    bool is_cut = false;
    Stamp last_fall = {};
};

// Call just before the bytes change.
void add_version(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& write,
                 const Shared<Clock>& published);

// Call after add_version(), for a write of one byte throughout. The writes that follow it then need
// not read the bytes to keep them.
void note_fill(Shadow& shadow, uint64_t address, uint64_t bytes, uint8_t value);

// Some bytes of one unit, as they may look to a reader who does not know all of their writes.
// A view is named by the order of the first write that it lacks.
class Views {
public:
    static constexpr uint64_t kNewest = UINT64_MAX;

    Views(const Shadow& shadow, uint64_t begin, uint64_t end, const Observer& reader);

    // The views other than the newest, oldest first.
    const std::vector<uint64_t>& older() const { return older_; }
    uint64_t oldest() const { return older_.empty() ? kNewest : older_.front(); }
    // Whether the oldest view shows only bytes that nothing wrote.
    bool starts_unwritten() const;

    // Whether a wait that first ends on this view might have ended on a value that is forgotten.
    bool is_undecided(uint64_t view) const;
    std::vector<uint8_t> contents(uint64_t view) const;
    Stamp first_lacked(uint64_t view) const;
    // What a reader who has seen the view may rely on.
    Clock order_of(uint64_t view) const;
    PastWait::Word describe(uint64_t view) const;

    uint64_t begin;
    uint64_t end;

private:
    struct Part {
        // The oldest write that the view lacks, and the newest that it has. Either may be null.
        std::pair<const Version*, const Version*> around(uint64_t view) const;

        uint64_t begin;
        uint64_t end;
        Shared<Version> newest;
        size_t unknown;
        std::vector<std::pair<Stamp, uint64_t>> atomics;  // With their orders.
    };

    std::vector<Part> parts_;
    std::vector<uint64_t> older_;
    Actor reader_;
    bool lacks_forgotten_ = false;
    bool forgotten_fell_ = false;
};

// The parts of a read that race with a write which has landed, a unit at a time.
std::vector<std::pair<uint64_t, uint64_t>> racing_units(const Shadow& shadow, uint64_t begin,
                                                        uint64_t end, const Access& read,
                                                        const Observer& reader);

// Whether a word's value comes from a core's write of data, and not from one of a flag.
bool was_overwritten(const Shadow& shadow, uint64_t address, uint64_t bytes);
// Says which write gave the bytes their value, for the report of a wait that does not end.
std::string describe_last_write(const Shadow& shadow, uint64_t address, uint64_t bytes);

}  // namespace shmemtest::model
