#include "simulation/cores/looping.h"

#include <algorithm>
#include <ctime>

#include "simulation/simulation.h"

namespace shmemtest::model {
namespace {

// A wait may have few tries, so pauses come early; a loop may only be rereading a constant, so
// they grow rare.
constexpr uint32_t kMostRepeatsPerPause = 4096;
constexpr uint32_t kFruitlessPausesPerDoubling = 16;
constexpr uint32_t kMostDoublings = 8;
constexpr uint32_t kRepeatsWhenPolling = 1024;
constexpr uint64_t kWriteKey = uint64_t{1} << 63;

// All ranks share the count of progress. Without checks they run at once, and counting every tile
// would send its cache line back and forth. The watchdog loses nothing by one count in each tick.
void note_progress_of_loop() {
    if (!checking()) {
        thread_local timespec last = {};
        timespec now;
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
        if (now.tv_nsec == last.tv_nsec && now.tv_sec == last.tv_sec) return;
        last = now;
    }
    note_progress();
}

}  // namespace

void Looping::restart() {
    note_news();
    has_novelty_ = true;
}

Looping::Entry* Looping::find(uint64_t key) {
    auto& [first, second] = recent_[key % recent_.size()];
    if (first.key != key) std::swap(first, second);
    if (first.key == key) return &first;
    first = {key, epoch_, 0};
    has_novelty_ = true;
    note_progress_of_loop();
    return nullptr;
}

bool Looping::note_read(uint64_t address, bool has_worked_since_last_read) {
    Entry* entry = find(address);
    if (!entry) return false;
    if (std::exchange(entry->epoch, epoch_) != epoch_) {
        entry->repeats = 0;
        return false;
    }
    const uint32_t repeats = ++entry->repeats;
    is_polling_ |= repeats >= kRepeatsWhenPolling;
    const uint32_t doublings = fruitless_pauses_ / kFruitlessPausesPerDoubling;
    const uint32_t fewest = 1u << std::min(doublings + has_worked_since_last_read, kMostDoublings);
    const bool pauses = repeats >= fewest &&
                        ((repeats & (repeats - 1)) == 0 || repeats % kMostRepeatsPerPause == 0);
    fruitless_pauses_ += pauses;
    return pauses;
}

void Looping::note_write(uint64_t address) {
    if (find(address | kWriteKey) && !is_polling_) note_progress_of_loop();
}

bool Looping::take_novelty() { return std::exchange(has_novelty_, false); }

}  // namespace shmemtest::model
