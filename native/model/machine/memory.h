// Global memory: what is allocated, here and (by symmetry) in the peers' heaps.
#pragma once

#include <optional>

#include "checker/finding.h"

namespace shmemtest::model {

enum class Pool { kHeap, kPrivate };

struct Allocation {
    uint64_t end() const { return begin + bytes; }

    uint64_t begin;
    uint64_t bytes;
    SiteId site;
    // The part that kernels may use, when the rest holds guard bytes.
    uint64_t inner_offset = 0;
    uint64_t inner_bytes = bytes;
};

void open_pool(Pool pool, uint64_t bytes);
// Returns 0 when there is no room.
uint64_t allocate(Pool pool, uint64_t bytes, uint64_t alignment, SiteId site);
// Returns the allocation that starts at the address.
std::optional<Allocation> allocation_at(Pool pool, uint64_t address);
void release(Pool pool, const Allocation& allocation);

// Returns the allocation that holds the address or, failing that, the one before it.
// A core is given only the inner part.
std::optional<Allocation> allocation_near(uint64_t address);
bool is_allocated(uint64_t address, uint64_t bytes);

}  // namespace shmemtest::model
