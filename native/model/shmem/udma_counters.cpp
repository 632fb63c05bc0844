#include "shmem/udma_counters.h"

#include <map>

#include "simulation/call.h"
#include "simulation/cores/launch.h"
#include "simulation/extensions.h"

namespace shmemtest::model {
namespace {

struct Use {
    bool happened() const { return order != 0; }
    bool is_cached() const { return happened() && flush.tick == 0; }

    uint64_t order = 0;
    uint64_t launch = 0;
    SiteId site = 0;
    Stamp stamp = {};
    Stamp flush = {};  // The core's first since.
};

// Even a quiet with nothing to complete stores the counters, so its line can undo a change.
struct User {
    Use last_use;
    Use last_change;
};

struct CoreCache {
    std::vector<Use*> unflushed;
    uint64_t flushed_in_launch = 0;
};

struct Counters {
    std::map<Actor, User> users[layout::kSlots];  // By peer, then by core.
    std::map<Actor, CoreCache> caches;
};

Counters& counters() {
    static Counters& instance = *new Counters;
    return instance;
}

struct Handover {
    bool is_safe() const { return ordered && first_flushed && second_flushed; }

    bool ordered;
    bool first_flushed;
    bool second_flushed;
};

std::string missing_steps(const Handover& handover, const Use& first, Call& call) {
    if (first.launch != call.core().launch().serial)
        return "order the two kernels: launch them on one stream, or join their streams by an "
               "event";
    std::string steps = "let one core make all the requests and quiets for a peer; or";
    if (!handover.first_flushed) {
        steps +=
            format("\nafter %s, before the cores meet, flush that core's cache: aclshmem_quiet();",
                   at(first.site).c_str());
    }
    if (!handover.ordered) steps += "\nmake the cores meet between the two: AscendC::SyncAll();";
    if (!handover.second_flushed) {
        steps += format("\nbefore %s, flush that core's cache: aclshmem_quiet();",
                        at(call.site()).c_str());
    }
    return steps;
}

void report_handover(const Handover& handover, const Use& first, Call& call, int pe) {
    if (already_reported(rule::kSharedUdmaQueue, first.site, call.site())) return;
    const char* cause = !handover.ordered ? "nothing orders them, and the queue has no lock"
                        : !handover.first_flushed
                            ? "the queue's counters may still be in the first core's cache, so the "
                              "second can overwrite a request, or leave a quiet too soon"
                            : "the second core has not flushed its cache, which may hold the "
                              "queue's old counters";
    report({rule::kSharedUdmaQueue,
            format("%s and %s both use the UDMA queue to rank %d\n%s",
                   describe_actor(first.stamp.actor).c_str(),
                   describe_actor(call.clock().core()).c_str(), pe, cause),
            missing_steps(handover, first, call),
            {{first.site, first.stamp.actor}, {call.site(), call.clock().core()}}});
}

void note_whole_cache_flush(Core& core) {
    if (!checking() || !process.udma) return;
    CoreCache& cache = counters().caches[core.clock.core()];
    cache.flushed_in_launch = core.launch().serial;
    if (cache.unflushed.empty()) return;
    const Stamp flush = core.clock.issue(kScalar);
    for (Use* use : std::exchange(cache.unflushed, {})) use->flush = flush;
}

MODEL_EXTENDS void watch_flushes() { extension::cache_flushed.add(note_whole_cache_flush); }

}  // namespace

void use_udma_counters(Call& call, int pe, bool changes_them) {
    if (!checking()) return;
    CoreClock& clock = call.clock();
    const uint64_t launch = call.core().launch().serial;
    CoreCache& cache = counters().caches[clock.core()];
    User& own = counters().users[pe][clock.core()];
    for (const auto& [core, other] : counters().users[pe]) {
        const Use& first = changes_them ? other.last_use : other.last_change;
        if (&other == &own || !first.happened()) continue;
        // A kernel starts with an empty cache, but neighbouring queues' counters share lines.
        const bool may_hold_line = own.last_use.is_cached() ||
                                   (first.launch == launch && cache.flushed_in_launch != launch);
        const Handover handover = {clock.knows(kScalar, first.stamp),
                                   !first.is_cached() && clock.knows(kScalar, first.flush),
                                   !may_hold_line || other.last_change.order <= own.last_use.order};
        if (!handover.is_safe()) report_handover(handover, first, call, pe);
    }
    const Use use = {++simulation().order, launch, call.site(), clock.issue(kScalar)};
    for (Use* latest : {&own.last_use, changes_them ? &own.last_change : &own.last_use}) {
        if (!latest->is_cached()) cache.unflushed.push_back(latest);
        *latest = use;
    }
}

}  // namespace shmemtest::model
