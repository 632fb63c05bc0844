// What the checker asks of the simulation.
#include "checker/probe.h"
#include "checker/readers.h"
#include "checker/unset_heap.h"
#include "simulation/cores/core.h"
#include "simulation/cores/launch.h"
#include "simulation/memory/memory.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kTriesFollowed = 1 << 17;
// One seed in so many follows a core further, which takes seconds.
constexpr uint64_t kSeedsPerLongerFollowing = 4;
constexpr uint64_t kMostTriesFollowed = 1 << 21;

}  // namespace

Readers& readers() { return simulation().readers; }

uint64_t next_order() { return ++simulation().order; }

Shadow& shadow_of(uint64_t address) { return simulation().slots[layout::slot_of(address)].shadow; }

bool is_remote(uint64_t address, Actor core) { return layout::slot_of(address) != core.slot(); }

bool may_be_a_flag(uint64_t address, const Access& read) {
    if (!current_core || current_core->launch().builtin) return false;
    const bool is_cached = read.stamp.actor.pipe() == kScalar && !read.has(Access::kUncached);
    return layout::is_heap(address) || (current_core->launch().cores.size() > 1 &&
                                        (!is_cached || current_core->cache.was_flushed(address)));
}

SiteId symmetric_allocation_site(uint64_t address) {
    // Under `run` the harness allocates, and unwritten bytes must stay conspicuous in an output.
    if (!settings().whole_program || !layout::is_heap(address)) return 0;
    const auto allocation = allocation_near(address);
    return allocation ? allocation->site : 0;
}

uint64_t most_tries() {
    const bool further = current_core && control().seed % kSeedsPerLongerFollowing == 3;
    return further ? kMostTriesFollowed : kTriesFollowed;
}

}  // namespace shmemtest::model
