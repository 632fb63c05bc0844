// The blocks of aclrtMallocHost. From the call that enqueues a copy until the host knows that it
// is over, the copy's pages are protected, so that whatever the host does to them is seen.
#pragma once

#include "simulation/call.h"

namespace shmemtest::model {

void* allocate_pinned(uint64_t bytes);
// Returns false if no block starts there.
bool free_pinned(void* pointer);
bool is_pinned(uint64_t address);
// Reports, and returns false, if the bytes start in a block and leave it.
bool check_pinned_bounds(Call& call, uint64_t address, uint64_t bytes);

// One side of an asynchronous copy. All that follows ignores bytes which are not pinned.
struct PinnedUse {
    uint64_t address;
    uint64_t bytes;
    bool writes;
    Actor copier;
    SiteId site;
};

bool pinned_memory_is_in_use();
// These need the lock.
void begin_pinned_use(const PinnedUse& use);
// Call when a thread has waited for a stream. Other threads may not know what this one does, so if
// there are any, the pages stay protected until one that knows uses them.
void review_pinned_uses(const CoreClock& host);
// Lifts the protection for the copies that this thread knows to be over.
void retire_pinned_uses(const CoreClock& host);

// Checks an access against the copies under way, and lifts the protection while it lasts.
class PinnedAccess {
public:
    // By the calling host thread.
    PinnedAccess(const char* call, uint64_t address, uint64_t bytes, bool writes);
    // By the copy itself.
    PinnedAccess(const PinnedUse& use, CoreClock& copier);
    ~PinnedAccess();
    PinnedAccess(const PinnedAccess&) = delete;

private:
    uint64_t address_ = 0;
    uint64_t bytes_ = 0;
};

// Checks an instruction that has faulted, and lets it at the page. Returns false if that is none
// of ours. If the CPU can trap after one instruction, close_pinned_page() must follow.
bool open_pinned_page(uint64_t address, bool writes, bool can_trap, SiteId (*site)());
void close_pinned_page(uint64_t address);

}  // namespace shmemtest::model
