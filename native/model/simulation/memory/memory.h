// Global memory: what is allocated, here and (by symmetry) in the peers' heaps.
//
// A block has the alignment that it would have on a card, and a heap holds what a card's would.
// But blocks lie apart, and a freed one's addresses rest for a while, so that an overrun or a stale
// pointer meets no other block.
#pragma once

#include <optional>
#include <vector>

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
    SiteId freed_at = 0;
};

// How many addresses the blocks of a heap of this capacity are spread over.
uint64_t span_of_pool(uint64_t capacity);
void open_pool(Pool pool, uint64_t capacity);
// Returns 0 when there is no room.
uint64_t allocate(Pool pool, uint64_t bytes, uint64_t alignment, SiteId site);
// Says why a block of this size does not fit.
std::string describe_shortage(Pool pool, uint64_t bytes);
// Returns the allocation that starts at the address.
std::optional<Allocation> allocation_at(Pool pool, uint64_t address);
std::vector<Allocation> live_allocations(Pool pool);
void release(Pool pool, const Allocation& allocation, SiteId site);

// Returns the allocation that holds the address or, failing that, the nearest.
// A core is given only the inner part.
std::optional<Allocation> allocation_near(uint64_t address);
bool is_allocated(uint64_t address, uint64_t bytes);
std::optional<Allocation> freed_allocation_holding(uint64_t address);
// The cache lines of other blocks that would be this very line in a card's tightly packed heap.
std::vector<uint64_t> same_line_on_a_card(uint64_t line, uint64_t line_bytes);

}  // namespace shmemtest::model
