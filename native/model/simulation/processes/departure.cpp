#include "simulation/processes/departure.h"

#include <algorithm>

#include "simulation/cores/device.h"
#include "simulation/extensions.h"
#include "simulation/memory/memory.h"
#include "simulation/refusals.h"

namespace shmemtest::model {
namespace {

// The end of a process frees its memory, with no barrier before it.
void free_everything(SiteId site) {
    CoreClock& clock = host_clock();
    learn_from_all_threads();
    for (const Stream& stream : streams()) clock.acquire(kScalar, stream.clock());
    Call call("exit", clock, site);
    for (const Pool pool : {Pool::kHeap, Pool::kPrivate}) {
        for (const Allocation& allocation : live_allocations(pool))
            Operation(call, kScalar).write(allocation.begin, allocation.bytes, Access::kFree);
    }
}

}  // namespace

void check_departure() {
    // The harness checks its own calls.
    if (settings().whole_program) report_ignored_errors();
    if (process.pe < 0) return;
    const SiteId site = unwound_site("exit");
    const auto is_idle = [](const Stream& stream) { return stream.is_idle(); };
    if (!std::all_of(streams().begin(), streams().end(), is_idle)) {
        extension::report_abandoned_requests();
    } else if (checking()) {
        free_everything(site);
    }
    own_slot().abandoned_heap = true;
    own_slot().exit_site = site;
    // Whatever can go wrong because of it is an error of its own.
    report(
        {rule::kTeardownOrder,
         format("rank %d exits without aclshmem_finalize", process.pe),
         "call aclshmem_free, aclshmem_finalize, aclrtResetDevice and aclFinalize, in that order",
         {},
         true});
}

}  // namespace shmemtest::model
