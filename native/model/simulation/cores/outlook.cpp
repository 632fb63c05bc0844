#include "simulation/cores/outlook.h"

#include <algorithm>

#include "checker/probe.h"
#include "checker/retirement.h"
#include "simulation/cores/device.h"
#include "simulation/processes/thread_census.h"

namespace shmemtest::model {
namespace {

// The shadow is swept when it has grown by half, and by so many cells at least. A sweep asks every
// rank's clocks, so with more ranks it is rarer.
constexpr size_t kCellsPerSweep = 256;
constexpr size_t kMoreCellsPerRank = 16;
// It is also swept when long lists of accesses have cost about as much as that would.
constexpr uint64_t kStepsPerSweptAccess = 32;

// Returns false if some of the launch's work was issued earlier, and may know less than its core.
bool add_cores(Outlook& outlook, const Launch& launch) {
    if (launch.end_block < launch.blocks) outlook.clocks.push_back(launch.before);
    for (const Core* core : launch.cores) {
        if (core->state() == Core::State::kReturned) continue;
        if (core->has_delayed_work()) return false;
        outlook.clocks.push_back(core->clock.known_to_every_pipe());
        for (const auto& range : core->cache.ranges()) outlook.cached.push_back(range);
    }
    return true;
}

// A host that waits for a stream will know all that the stream knows before it does any more, and
// so will all that it enqueues. No such thing can be said of a second thread.
void renew_outlook() {
    const auto is_awaited = [](const Stream& stream) { return stream.holds_up_host; };
    if (std::none_of(streams().begin(), streams().end(), is_awaited) || has_several_threads())
        return;
    Outlook outlook;
    for (const Stream& stream : streams()) {
        if (stream.is_idle() && !stream.holds_up_host) continue;
        const size_t before = outlook.clocks.size();
        if (stream.running() && !add_cores(outlook, *stream.running())) return;
        if (outlook.clocks.size() == before) outlook.clocks.push_back(stream.clock());
    }
    own_slot().outlook = std::move(outlook);
}

// Only this rank can reach its own buffers, but all its peers can reach its heap. They give their
// outlooks when they next run, in time for the sweep after this one. Returns the accesses left.
size_t sweep(uint64_t case_number) {
    Slot& own = own_slot();
    renew_outlook();
    const uint64_t heap = layout::heap_of(process.slot);
    const uint64_t buffers = heap + layout::kHeapSpan;
    const size_t left =
        retire_accesses(own.shadow, buffers, layout::heap_of(process.slot + 1), {&own.outlook});
    if (process.pe < 0) return left;
    std::vector<const Outlook*> outlooks;
    for (int pe = 0; pe < process.pe_count; ++pe) {
        Slot& peer = simulation().slots[job().slot_of_pe[pe]];
        outlooks.push_back(&peer.outlook);
        if (&peer != &own) peer.outlook_is_wanted_in = case_number;
    }
    return left + retire_accesses(own.shadow, heap, buffers, outlooks);
}

}  // namespace

void keep_shadow_small() {
    static uint64_t last_case = 0;
    static size_t fewest_cells = 0;  // Since the last sweep.
    static size_t accesses_left = 0;
    if (Probe::current()) return;
    Slot& own = own_slot();
    // Nothing is carried from case to case, so that a case does the same alone as after others.
    const uint64_t case_number = control().case_number + 1;
    if (std::exchange(last_case, case_number) != case_number)
        fewest_cells = accesses_left = own.shadow.steps_in_long_lists = 0;
    if (own.outlook_is_wanted_in == case_number) {
        own.outlook_is_wanted_in = 0;
        renew_outlook();
    }
    fewest_cells = std::min(fewest_cells, own.shadow.size());
    const size_t least = kCellsPerSweep + kMoreCellsPerRank * process.pe_count;
    const bool has_grown = own.shadow.size() >= fewest_cells + std::max(least, fewest_cells / 2);
    const uint64_t steps = own.shadow.steps_in_long_lists;
    if (!has_grown && steps < kStepsPerSweptAccess * (accesses_left + least)) return;
    accesses_left = sweep(case_number);
    own.shadow.steps_in_long_lists = 0;
    fewest_cells = own.shadow.size();
}

}  // namespace shmemtest::model
