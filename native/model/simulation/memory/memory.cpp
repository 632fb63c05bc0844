#include "simulation/memory/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "simulation/cores/core.h"
#include "simulation/memory/free_ranges.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kGranule = 16;
constexpr uint64_t kPageBytes = 4096;
// Each side of a block has a margin as large as the block, within these bounds.
constexpr uint64_t kLeastMargin = 1024;
constexpr uint64_t kMostMargin = 16 * layout::kMiB;
// Freed addresses are used again once this many more have been freed.
constexpr uint64_t kRestingBytes = 64 * layout::kMiB;
// Smaller blocks keep their pages for the next allocation.
constexpr uint64_t kReturnedBytes = 64 * layout::kMiB;

struct Range {
    uint64_t size() const { return end - begin; }

    uint64_t begin;
    uint64_t end;
};

struct Block : Allocation {
    Range on_card;  // Its offsets in a card's pool.
    Range extent;   // Its addresses, with the margins.
};

struct Space {
    uint64_t capacity = 0;
    uint64_t margin_allowance = 0;
    uint64_t margins = 0;
    FreeRanges free_on_card;
    FreeRanges free_addresses;
    std::map<uint64_t, Block> live;
    std::map<uint64_t, uint64_t> address_of_offset;
    std::map<uint64_t, Allocation> freed;
    std::deque<Range> resting;
    uint64_t resting_bytes = 0;
};

// The host thread allocates while the device thread looks up.
std::mutex mutex;

Space& space(Pool pool) {
    static Space* const spaces = new Space[2];
    return spaces[static_cast<int>(pool)];
}

Space& space_of(uint64_t address) {
    return space(layout::is_heap(address) ? Pool::kHeap : Pool::kPrivate);
}

uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

void end_oldest_rest(Space& in) {
    const Range range = in.resting.front();
    in.resting.pop_front();
    in.resting_bytes -= range.size();
    in.free_addresses.give(range.begin, range.end);
}

// Finds addresses that agree with the block's offset on a card, up to the modulus.
bool place(Space& in, Block& block, uint64_t modulus) {
    const uint64_t margin =
        in.margins < in.margin_allowance ? std::clamp(block.bytes, kLeastMargin, kMostMargin) : 0;
    // The first block lies at the pool's base, as on a card.
    const uint64_t lead = in.live.empty() && in.resting.empty() ? 0 : margin;
    const uint64_t bytes = round_up(lead + modulus + block.bytes + margin, kGranule);
    std::optional<uint64_t> first;
    while (!(first = in.free_addresses.take(bytes, kGranule))) {
        if (in.resting.empty()) return false;
        end_oldest_rest(in);
    }
    block.extent = {*first, *first + bytes};
    block.begin = *first + lead + ((block.on_card.begin - *first - lead) & (modulus - 1));
    in.margins += bytes - block.bytes;
    return true;
}

void forget_frees(Space& in, Range range) {
    auto first = in.freed.lower_bound(range.begin);
    if (first != in.freed.begin() && std::prev(first)->second.end() > range.begin) --first;
    in.freed.erase(first, in.freed.lower_bound(range.end));
}

void return_pages(Pool pool, const Allocation& allocation) {
    const uint64_t first = round_up(allocation.begin, 2 * layout::kMiB);
    const uint64_t bytes = (allocation.end() & -(2 * layout::kMiB)) - first;
    if (pool == Pool::kHeap) return release_shared_pages(first, bytes);
    madvise(pointer_to(first), bytes, MADV_DONTNEED);
}

// From this rank's memory to the memory that the address is in, if this rank can reach that.
std::optional<uint64_t> shift_to(uint64_t address) {
    if (!layout::is_global(address)) return std::nullopt;
    const int slot = layout::slot_of(address);
    const Slot& owner = simulation().slots[slot];
    const bool shared = layout::is_heap(address) && owner.pe >= 0 && !owner.abandoned_heap;
    if (slot != process.slot && !shared) return std::nullopt;
    return layout::heap_of(slot) - layout::heap_of(process.slot);
}

std::string describe_size(uint64_t bytes) {
    const char* const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < std::size(units); ++unit) bytes /= 1024;
    return format("%lu %s", bytes, units[unit]);
}

}  // namespace

uint64_t span_of_pool(uint64_t capacity) {
    return std::min(4 * capacity + layout::kGiB, layout::kHeapSpan);
}

void open_pool(Pool pool, uint64_t capacity) {
    const uint64_t begin =
        layout::heap_of(process.slot) + (pool == Pool::kPrivate ? layout::kHeapSpan : 0);
    const uint64_t span = pool == Pool::kPrivate ? capacity : span_of_pool(capacity);
    if (pool == Pool::kPrivate) {
        map_private(begin, span);
        madvise(pointer_to(begin), span, MADV_HUGEPAGE);
    }
    std::lock_guard guard(mutex);
    Space& opened = space(pool) = {};
    opened.capacity = capacity;
    opened.margin_allowance = pool == Pool::kPrivate ? span / 8 : (span - capacity) / 2;
    opened.free_on_card.give(0, capacity);
    opened.free_addresses.give(begin, begin + span);
}

uint64_t allocate(Pool pool, uint64_t bytes, uint64_t alignment, SiteId site) {
    std::lock_guard guard(mutex);
    Space& in = space(pool);
    if (bytes > in.capacity) return 0;
    // Only the heap is so tightly packed that its neighbours decide a block's alignment.
    const uint64_t taken = round_up(bytes, pool == Pool::kHeap ? kGranule : alignment);
    const auto offset = in.free_on_card.take(taken, alignment);
    if (!offset) return 0;
    Block block{{0, bytes, site}, {*offset, *offset + taken}, {}};
    // Offset 0 suits any alignment, and nothing can ask for more than the pool's size.
    const uint64_t modulus =
        std::min(alignment, uint64_t{2} << (63 - __builtin_clzll(in.capacity)));
    if (!place(in, block, pool == Pool::kHeap ? std::max(modulus, kPageBytes) : modulus)) {
        if (pool == Pool::kHeap)
            give_up("the model has run out of addresses for the symmetric heap",
                    "make fewer, larger allocations");
        in.free_on_card.give(block.on_card.begin, block.on_card.end);
        return 0;
    }
    forget_frees(in, block.extent);
    in.address_of_offset[*offset] = block.begin;
    in.live.emplace(block.begin, block);
    return block.begin;
}

std::string describe_shortage(Pool pool, uint64_t bytes) {
    std::lock_guard guard(mutex);
    const Space& in = space(pool);
    const std::string text =
        format("%s asked of %s of %s", describe_size(bytes).c_str(),
               pool == Pool::kHeap ? "a heap" : "a memory", describe_size(in.capacity).c_str());
    if (bytes > in.capacity) return text;
    return text + ", whose largest free block is " + describe_size(in.free_on_card.largest());
}

std::optional<Allocation> allocation_at(Pool pool, uint64_t address) {
    std::lock_guard guard(mutex);
    const auto found = space(pool).live.find(address);
    if (found == space(pool).live.end()) return std::nullopt;
    return found->second;
}

std::vector<Allocation> live_allocations(Pool pool) {
    std::lock_guard guard(mutex);
    std::vector<Allocation> all;
    for (const auto& [begin, block] : space(pool).live) all.push_back(block);
    return all;
}

void release(Pool pool, const Allocation& allocation, SiteId site) {
    if (checking()) own_slot().shadow.forget(allocation.begin, allocation.end());
    // Under `run` every case allocates afresh, and is quickest on the last one's pages.
    const bool rests = settings().whole_program;
    if (allocation.bytes >= kReturnedBytes && (rests || pool == Pool::kPrivate))
        return_pages(pool, allocation);
    std::lock_guard guard(mutex);
    Space& in = space(pool);
    const Block block = in.live.extract(allocation.begin).mapped();
    in.address_of_offset.erase(block.on_card.begin);
    in.free_on_card.give(block.on_card.begin, block.on_card.end);
    in.margins -= block.extent.size() - block.bytes;
    in.freed.insert_or_assign(block.begin, block).first->second.freed_at = site;
    in.resting.push_back(block.extent);
    in.resting_bytes += block.extent.size();
    while (!in.resting.empty() &&
           (!rests || in.resting_bytes - in.resting.front().size() > kRestingBytes))
        end_oldest_rest(in);
}

std::optional<Allocation> allocation_near(uint64_t address) {
    const auto shift = shift_to(address);
    if (!shift) return std::nullopt;
    const uint64_t own = address - *shift;

    std::lock_guard guard(mutex);
    const auto& live = space_of(address).live;
    if (live.empty()) return std::nullopt;
    auto nearest = live.upper_bound(own);
    if (nearest == live.end() || (nearest != live.begin() && own < nearest->second.extent.begin))
        --nearest;
    Allocation found = nearest->second;
    found.begin += *shift;
    if (current_core)
        return Allocation{found.begin + found.inner_offset, found.inner_bytes, found.site};
    return found;
}

bool is_allocated(uint64_t address, uint64_t bytes) {
    const auto allocation = allocation_near(address);
    return allocation && address >= allocation->begin && address <= allocation->end() &&
           bytes <= allocation->end() - address;
}

std::optional<Allocation> freed_allocation_holding(uint64_t address) {
    const auto shift = shift_to(address);
    if (!shift) return std::nullopt;
    std::lock_guard guard(mutex);
    const auto& freed = space_of(address).freed;
    const auto after = freed.upper_bound(address - *shift);
    if (after == freed.begin()) return std::nullopt;
    Allocation found = std::prev(after)->second;
    found.begin += *shift;
    return address < found.end() ? std::optional(found) : std::nullopt;
}

std::vector<uint64_t> same_line_on_a_card(uint64_t line, uint64_t line_bytes) {
    const auto shift = layout::is_heap(line) ? shift_to(line) : std::nullopt;
    if (!shift) return {};
    const uint64_t own = line - *shift;
    std::lock_guard guard(mutex);
    const Space& heap = space(Pool::kHeap);
    const auto after = heap.live.lower_bound(own + line_bytes);
    if (after == heap.live.begin()) return {};
    const Block& block = std::prev(after)->second;
    if (block.end() <= own || (block.begin <= own && own + line_bytes <= block.end())) return {};

    const uint64_t offset = own - block.begin + block.on_card.begin;
    std::vector<uint64_t> lines;
    for (auto at = heap.address_of_offset.lower_bound(offset + line_bytes);
         at != heap.address_of_offset.begin();) {
        const Block& other = heap.live.at((--at)->second);
        if (other.on_card.end <= offset) break;
        if (&other != &block) lines.push_back(other.begin - other.on_card.begin + offset + *shift);
    }
    return lines;
}

std::string describe_bytes(uint64_t address, uint64_t bytes) {
    if (const Core* holder = current_core ? current_core->holder_of(address) : nullptr)
        return holder->describe_local(address, bytes);
    auto allocation = freed_allocation_holding(address);
    if (!allocation) allocation = allocation_near(address);
    if (!allocation) return format("%lu bytes at address 0x%lx", bytes, address);
    const uint64_t begin = allocation->begin + allocation->inner_offset;
    return format("%lu bytes at rank %d's <buffer %lu %ld %lu>", bytes,
                  rank_of(layout::slot_of(address)), begin, address - begin, allocation->site);
}

// For the rank's harness, which knows buffers by the addresses that the model reports.
extern "C" MODEL_API uint64_t shmemtest_model_pointer_offset() { return layout::kAlias; }

// For the rank's harness, so that a write into its guard bytes is reported with its line.
extern "C" MODEL_API void shmemtest_model_guard(uint64_t begin, uint64_t offset, uint64_t bytes) {
    std::lock_guard guard(mutex);
    Allocation& allocation = space_of(begin).live.at(begin);
    allocation.inner_offset = offset;
    allocation.inner_bytes = bytes;
}

}  // namespace shmemtest::model
