// Whether a call may use some bytes of global memory.
#include "simulation/call.h"
#include "simulation/memory/memory.h"
#include "simulation/refusals.h"

namespace shmemtest::model {
namespace {

void report_use_after_free(Call& call, uint64_t address, SiteId freed_at,
                           const std::string& message, const std::string& fix) {
    if (already_reported(rule::kUseAfterFree, call.site(), freed_at)) return;
    const Actor owner = Actor::of(layout::slot_of(address), 0, Actor::kHost);
    report({rule::kUseAfterFree,
            message,
            fix,
            {{call.site(), call.clock().core()}, {freed_at, owner, "free"}}});
}

}  // namespace

bool Call::check_global(uint64_t address, uint64_t bytes, const char* verb) {
    if (bytes == 0 || is_allocated(address, bytes)) return true;
    if (blame_failed_allocation(*this, address)) return false;
    const std::string what = format("%s %s %s", describe_actor(clock().core()).c_str(), verb,
                                    describe_bytes(address, bytes).c_str());
    if (!layout::is_global(address)) {
        fail(rule::kHostPointer, what + ", which is not device memory",
             "pass an address from aclrtMalloc or the SHMEM heap");
    } else if (const int slot = layout::slot_of(address); simulation().slots[slot].abandoned_heap) {
        report_use_after_free(
            *this, address, simulation().slots[slot].exit_site,
            what + format(", in the heap of rank %d, which has exited", rank_of(slot)),
            "call aclshmem_finalize on every rank, after aclrtSynchronizeStream");
    } else if (const auto freed = freed_allocation_holding(address)) {
        report_use_after_free(
            *this, address, freed->freed_at, what + ", which was freed at " + at(freed->freed_at),
            format("a free waits for no stream: synchronise every stream that uses the memory "
                   "before %s,\nand do not use the pointer afterwards",
                   at(freed->freed_at).c_str()));
    } else if (const auto allocation = allocation_near(address);
               allocation && address < allocation->begin) {
        fail(rule::kGlobalBounds, what + ", before that allocation begins", "correct the offset");
    } else if (allocation) {
        fail(rule::kGlobalBounds,
             what + format(", ending %lu bytes past that %lu-byte allocation",
                           address + bytes - allocation->end(), allocation->bytes),
             "correct the offset or the length");
    } else {
        fail(rule::kGlobalBounds, what + ", which is in no live allocation", "correct the offset");
    }
    return false;
}

}  // namespace shmemtest::model
