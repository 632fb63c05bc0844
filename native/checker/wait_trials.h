// The experiments that tell which units of a read its reader waits for.
#pragma once

#include "checker/probe.h"
#include "checker/readers.h"

namespace shmemtest::model {

struct RacingUnit {
    Views views;
    PollSite::Span& span;
    // The oldest view that lets the reader go on, if the unit is waited for.
    std::optional<uint64_t> needed_view = {};
};

// Each may throw InProbe.
class WaitTrials {
public:
    WaitTrials(uint64_t begin, uint64_t end, const Access& read, const Observer& who)
        : begin_(begin), end_(end), read_(read), who_(who), site_(readers().sites[read.site]) {}

    // Returns false where this reader cannot be probed.
    bool find_needed(const std::vector<RacingUnit*>& units);
    // Whether any made-up contents of some of the bytes keep the reader coming back.
    bool screen(uint64_t begin, uint64_t end);
    // Follows a counted wait until it gives up, to see what the reader does then.
    void outlast(const std::vector<const Views*>& units);

private:
    Patch patch(const Views& views, uint64_t view) const;
    Outcome run(Trial trial);
    bool waits_without(std::vector<Patch> patches);
    std::optional<Outcome> waits_across_meetings(Trial trial);
    void find_among(const std::vector<RacingUnit*>& units);
    void prove(RacingUnit& unit);
    void dismiss(const std::vector<RacingUnit*>& units);

    uint64_t begin_;
    uint64_t end_;
    const Access& read_;
    const Observer& who_;
    PollSite& site_;
    std::optional<Outcome> control_;
    Outcome last_;
    bool may_give_up_ = false;
    bool is_possible_ = true;
};

}  // namespace shmemtest::model
