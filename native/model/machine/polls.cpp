#include "machine/polls.h"

#include <algorithm>

#include "machine/journal.h"
#include "machine/layout.h"
#include "machine/machine.h"

namespace shmemtest::model {
namespace {

constexpr uint32_t kReadsThatProveAPoll = 32;
// Bounded, so that a loop which works as it waits gets its flag in the end.
constexpr uint32_t kMostTimesShown = 2 * kReadsThatProveAPoll;

}  // namespace

void Polls::note_read(uint64_t address, SiteId site) {
    Streak& streak = streaks_[address];
    streak.sites.insert(site);
    streak.reads += std::exchange(streak.scalar_reads, scalar_reads_) != scalar_reads_;
    if (streak.reads < kReadsThatProveAPoll) return;
    for (const SiteId polling : streak.sites) {
        if (!proved_.insert(polling).second) continue;
        journal(format(R"({"type":"poll","site":%lu})", polling));
        flush_journal();
    }
}

bool Polls::is_on_trial(uint64_t address, SiteId site) {
    return proved_.count(site) == 0 && times_shown_[address]++ < kMostTimesShown;
}

void Polls::show(const OldValue& old, uint64_t begin, uint64_t end) {
    uint8_t* const memory = pointer_to<uint8_t>(begin);
    hidden_.emplace_back(begin, std::vector<uint8_t>(memory, memory + (end - begin)));
    std::copy_n(old.at(begin), end - begin, memory);
}

void Polls::restore_hidden() {
    for (; !hidden_.empty(); hidden_.pop_back()) {
        const auto& [address, bytes] = hidden_.back();
        std::copy(bytes.begin(), bytes.end(), pointer_to<uint8_t>(address));
    }
}

}  // namespace shmemtest::model
