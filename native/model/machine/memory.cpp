#include "machine/memory.h"

#include <sys/mman.h>

#include <map>
#include <mutex>

#include "machine/core.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kHeapGranule = 16;
// Between private allocations, so that an overrun cannot reach the next one unseen.
constexpr uint64_t kPrivateGap = 512;
// Smaller blocks keep their pages for the next allocation.
constexpr uint64_t kReturnedBytes = 64 * layout::kMiB;

struct Space {
    uint64_t begin = 0;
    uint64_t end = 0;
    std::map<uint64_t, Allocation> allocations;
};

// The host thread allocates while the device thread looks up.
std::mutex mutex;

Space& space(Pool pool) {
    static Space* const spaces = new Space[2];
    return spaces[static_cast<int>(pool)];
}

uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

void open_pool(Pool pool, uint64_t bytes) {
    const uint64_t begin =
        layout::heap_of(process.slot) + (pool == Pool::kPrivate ? layout::kHeapSpan : 0);
    if (pool == Pool::kPrivate) {
        map_private(begin, bytes);
        madvise(pointer_to(begin), bytes, MADV_HUGEPAGE);
    }
    std::lock_guard guard(mutex);
    space(pool) = {begin, begin + bytes, {}};
}

uint64_t allocate(Pool pool, uint64_t bytes, uint64_t alignment, SiteId site) {
    std::lock_guard guard(mutex);
    Space& from = space(pool);
    const uint64_t gap = pool == Pool::kPrivate ? kPrivateGap : 0;
    uint64_t best = 0;
    uint64_t best_room = UINT64_MAX;
    uint64_t free_from = from.begin;
    const auto consider = [&](uint64_t free_to) {
        const uint64_t start = round_up(free_from + gap, std::max(alignment, kHeapGranule));
        const uint64_t room = free_to > start + gap ? free_to - start - gap : 0;
        if (room >= bytes && room < best_room) std::tie(best, best_room) = std::pair(start, room);
    };
    for (const auto& [begin, allocation] : from.allocations) {
        consider(begin);
        free_from = allocation.end();
    }
    consider(from.end);
    if (best != 0) from.allocations[best] = {best, bytes, site};
    return best;
}

std::optional<Allocation> allocation_at(Pool pool, uint64_t address) {
    std::lock_guard guard(mutex);
    const auto found = space(pool).allocations.find(address);
    if (found == space(pool).allocations.end()) return std::nullopt;
    return found->second;
}

void release(Pool pool, const Allocation& allocation) {
    if (checking()) own_slot().shadow.forget(allocation.begin, allocation.end());
    if (pool == Pool::kPrivate && allocation.bytes >= kReturnedBytes) {
        const uint64_t first = round_up(allocation.begin, 2 * layout::kMiB);
        madvise(pointer_to(first), (allocation.end() & -(2 * layout::kMiB)) - first, MADV_DONTNEED);
    }
    std::lock_guard guard(mutex);
    space(pool).allocations.erase(allocation.begin);
}

std::optional<Allocation> allocation_near(uint64_t address) {
    if (!layout::is_global(address)) return std::nullopt;
    const int slot = layout::slot_of(address);
    const bool heap = layout::is_heap(address);
    const bool reachable = slot == process.slot || (heap && machine().slots[slot].pe >= 0);
    if (!reachable) return std::nullopt;
    const uint64_t shift = layout::heap_of(slot) - layout::heap_of(process.slot);

    std::lock_guard guard(mutex);
    const auto& allocations = space(heap ? Pool::kHeap : Pool::kPrivate).allocations;
    const auto after = allocations.upper_bound(address - shift);
    if (after == allocations.begin()) return std::nullopt;
    Allocation found = std::prev(after)->second;
    found.begin += shift;
    if (current_core)
        return Allocation{found.begin + found.inner_offset, found.inner_bytes, found.site};
    return found;
}

bool is_allocated(uint64_t address, uint64_t bytes) {
    const auto allocation = allocation_near(address);
    return allocation && address >= allocation->begin && address <= allocation->end() &&
           bytes <= allocation->end() - address;
}

std::string describe_bytes(uint64_t address, uint64_t bytes) {
    if (current_core && current_core->owns(address))
        return current_core->describe_local(address, bytes);
    const auto allocation = allocation_near(address);
    if (!allocation) return format("%lu bytes at address 0x%lx", bytes, address);
    return format("%lu bytes at rank %d's <buffer %lu %ld %lu>", bytes,
                  rank_of(layout::slot_of(address)), allocation->begin, address - allocation->begin,
                  allocation->site);
}

// For the rank's harness, so that a write into its guard bytes is reported with its line.
extern "C" MODEL_API void shmemtest_model_guard(uint64_t begin, uint64_t offset, uint64_t bytes) {
    std::lock_guard guard(mutex);
    Allocation& allocation = space(Pool::kPrivate).allocations.at(begin);
    allocation.inner_offset = offset;
    allocation.inner_bytes = bytes;
}

}  // namespace shmemtest::model
