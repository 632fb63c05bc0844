// Tells a poll from a racy read by experiment. A core that reads a flag whose write is not ordered
// before it is shown the old value for a while, as hardware might: only a poll keeps coming back.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "checker/races.h"

namespace shmemtest::model {

class Polls {
public:
    // Call before recording a read that may be a poll. Reports the sites that prove to be.
    void note_read(uint64_t address, SiteId site);
    // Whether this read should still be shown old values.
    bool is_on_trial(uint64_t address, SiteId site);
    // A poll looks at what it has read, and does none of the kernel's work in between.
    void note_scalar_read() { ++scalar_reads_; }
    void note_progress() { streaks_.clear(); }

    // Puts the value in memory until `restore`, which must come before any other access.
    void show(const OldValue& old, uint64_t begin, uint64_t end);
    void restore() {
        if (!hidden_.empty()) restore_hidden();
    }

private:
    struct Streak {
        uint32_t reads = 0;
        uint64_t scalar_reads = UINT64_MAX;
        std::set<SiteId> sites;
    };

    void restore_hidden();

    uint64_t scalar_reads_ = 0;
    std::map<uint64_t, Streak> streaks_;
    std::map<uint64_t, uint32_t> times_shown_;
    std::set<SiteId> proved_;
    std::vector<std::pair<uint64_t, std::vector<uint8_t>>> hidden_;
};

}  // namespace shmemtest::model
