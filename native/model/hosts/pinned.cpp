#include "hosts/pinned.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>

#include "hosts/memory_faults.h"
#include "simulation/extensions.h"
#include "simulation/processes/thread_census.h"

namespace shmemtest::model {
namespace {

// The host may well use the rest of a page that a copy has only a part of. Each such instruction
// costs two signals, so a page is watched for only so many, and for fewer in a long run.
constexpr uint32_t kStepsPerPage = 1 << 14;
constexpr uint32_t kStepsPerPageLater = 1 << 6;
constexpr uint64_t kStepsBeforeLater = 1 << 17;

// Of one stream, for the sake of other threads.
constexpr size_t kMostKeptCopies = 1024;

const uint64_t page_bytes = getpagesize();

struct Page {
    int protection() const {
        if (visitors > 0 || unwatched) return PROT_READ | PROT_WRITE;
        return writers > 0 ? PROT_NONE : readers > 0 ? PROT_READ : PROT_READ | PROT_WRITE;
    }

    uint32_t readers = 0;
    uint32_t writers = 0;
    uint32_t visitors = 0;
    uint32_t steps = 0;
    bool unwatched = false;
};

// A stream's copies of the same bytes finish in order, so the last stands for them all.
using UseKey = std::tuple<uint64_t, uint64_t, bool, Actor>;

struct Flight : PinnedUse {
    uint64_t waiting = 0;  // Enqueued and not yet made.
    Stamp last_made = {};
};

struct Block {
    uint64_t begin;
    uint64_t bytes;
    bool freed = false;
    uint64_t longest_use = 0;
    std::vector<Page> pages = {};
    std::map<UseKey, Flight> flights = {};
};

// The mutex guards the set of blocks, and the simulation's lock all else.
struct Pinned {
    std::mutex mutex;
    std::map<uint64_t, Block> blocks;
    std::map<Actor, std::deque<std::pair<Stamp, UseKey>>> made;
    uint64_t steps = 0;
};

Pinned& pinned() {
    static auto& all = *new Pinned;
    return all;
}

std::atomic<uint64_t> flights = 0;

UseKey key_of(const PinnedUse& use) { return {use.address, use.bytes, use.writes, use.copier}; }

Block* block_holding(uint64_t address) {
    std::lock_guard guard(pinned().mutex);
    const auto after = pinned().blocks.upper_bound(address);
    if (after == pinned().blocks.begin()) return nullptr;
    Block& block = std::prev(after)->second;
    return (address - block.begin) / page_bytes < block.pages.size() ? &block : nullptr;
}

template <class Change>
void change_pages(Block& block, uint64_t address, uint64_t bytes, Change change) {
    const uint64_t first = (address - block.begin) / page_bytes;
    const uint64_t end = std::min<uint64_t>(block.pages.size(),
                                            (address - block.begin + bytes - 1) / page_bytes + 1);
    for (uint64_t index = first; index < end; ++index) change(block.pages[index]);
    for (uint64_t run = first, next; run < end; run = next) {
        const int protection = block.pages[run].protection();
        for (next = run + 1; next < end && block.pages[next].protection() == protection;) ++next;
        if (mprotect(pointer_to(block.begin + run * page_bytes), (next - run) * page_bytes,
                     protection) != 0) {
            give_up("too many separate parts of pinned memory are being copied at once",
                    "synchronise more often, or raise vm.max_map_count");
        }
    }
}

template <class Act>
void for_conflicting_flights(Block& block, uint64_t address, uint64_t bytes, bool writes, Act act) {
    const uint64_t earliest = address - std::min(address, block.longest_use);
    for (auto at = block.flights.lower_bound({earliest, 0, false, {}});
         at != block.flights.end() && at->second.address < address + bytes; ++at) {
        const Flight& flight = at->second;
        if (flight.address + flight.bytes > address && (writes || flight.writes)) act(flight);
    }
}

void report_race(const Block& block, const Flight& copy, const Place& other, uint64_t address,
                 const std::string& fix) {
    if (already_reported(rule::kPinnedRace, copy.site, other.site)) return;
    const char* const action = copy.writes ? "write" : "read";
    report(
        {rule::kPinnedRace,
         format("a %s by %s races with a %s by an asynchronous copy, at byte %lu of a pinned "
                "buffer of %lu bytes\nwith memory from aclrtMallocHost, the call at %s only "
                "enqueues the copy",
                other.action.c_str(), describe_actor(other.actor).c_str(), action,
                std::max(address, copy.address) - block.begin, block.bytes, at(copy.site).c_str()),
         fix,
         {{copy.site, copy.copier, action}, other}});
}

// Returns whether the access races. Its site is found only then, since that takes time.
template <class FindSite>
bool check_host_access(Block& block, uint64_t address, uint64_t bytes, bool writes,
                       const char* action, FindSite site) {
    const CoreClock& host = host_clock();
    retire_pinned_uses(host);
    bool races = false;
    for_conflicting_flights(block, address, bytes, writes, [&](const Flight& copy) {
        races = true;
        const SiteId here = site();
        report_race(block, copy, {here, host.core(), action}, address,
                    between(copy.site, here) +
                        ", synchronise the copy's stream, or an event recorded after the copy");
    });
    return races;
}

MODEL_EXTENDS void watch_streams() { extension::stream_awaited.add(review_pinned_uses); }

}  // namespace

void* allocate_pinned(uint64_t bytes) {
    const uint64_t pages = (bytes - 1) / page_bytes + 1;
    void* memory = nullptr;
    if (bytes > layout::kBase || posix_memalign(&memory, page_bytes, pages * page_bytes) != 0)
        return nullptr;
    std::lock_guard guard(pinned().mutex);
    Block& block = pinned().blocks[address_of(memory)] = {address_of(memory), bytes};
    block.pages.resize(pages);
    return memory;
}

bool free_pinned(void* pointer) {
    Locked locked(process.slot >= 0);
    Block* block = block_holding(address_of(pointer));
    if (block == nullptr || block->begin != address_of(pointer) || block->freed) return false;
    if (!block->flights.empty() && process.slot >= 0) {
        check_host_access(*block, block->begin, block->bytes, true, "free",
                          [] { return unwound_site("aclrtFreeHost"); });
    }
    // The copy will still be made, and must not bring down the process.
    block->freed = !block->flights.empty();
    if (block->freed) return true;
    std::lock_guard guard(pinned().mutex);
    pinned().blocks.erase(address_of(pointer));
    std::free(pointer);
    return true;
}

bool is_pinned(uint64_t address) { return block_holding(address) != nullptr; }

bool check_pinned_bounds(Call& call, uint64_t address, uint64_t bytes) {
    const Block* block = block_holding(address);
    if (block == nullptr || address - block->begin + bytes <= block->bytes) return true;
    call.fail(rule::kBadArgument,
              format("%s is given %lu bytes from byte %lu of a pinned buffer of %lu", call.name,
                     bytes, address - block->begin, block->bytes),
              "correct the offset or the length");
    return false;
}

bool pinned_memory_is_in_use() { return flights > 0; }

void begin_pinned_use(const PinnedUse& use) {
    Block* block = checking() && use.bytes > 0 ? block_holding(use.address) : nullptr;
    if (block == nullptr) return;
    // A library that was started since may have put its own handler in the way.
    catch_memory_faults();
    const auto [entry, is_new] = block->flights.try_emplace(key_of(use), Flight{use});
    entry->second.site = use.site;
    ++entry->second.waiting;
    flights += is_new;
    block->longest_use = std::max(block->longest_use, use.bytes);
    change_pages(*block, use.address, use.bytes, [&, is_new = is_new](Page& page) {
        (use.writes ? page.writers : page.readers) += is_new;
        page.steps = 0;
        page.unwatched = false;
    });
}

void review_pinned_uses(const CoreClock& host) {
    if (flights == 0) return;
    const auto has_piled_up = [](const auto& each) { return each.second.size() > kMostKeptCopies; };
    if (!has_several_threads() ||
        std::any_of(pinned().made.begin(), pinned().made.end(), has_piled_up))
        retire_pinned_uses(host);
}

void retire_pinned_uses(const CoreClock& host) {
    for (auto& [copier, made] : pinned().made) {
        for (; !made.empty() && host.knows(kScalar, made.front().first); made.pop_front()) {
            const auto& [stamp, key] = made.front();
            Block& block = *block_holding(std::get<0>(key));
            const Flight flight = block.flights.at(key);
            if (flight.waiting > 0 || !(flight.last_made == stamp)) continue;
            block.flights.erase(key);
            --flights;
            if (block.flights.empty()) block.longest_use = 0;
            change_pages(block, flight.address, flight.bytes,
                         [&](Page& page) { --(flight.writes ? page.writers : page.readers); });
        }
    }
}

PinnedAccess::PinnedAccess(const char* call, uint64_t address, uint64_t bytes, bool writes) {
    if (flights == 0 || bytes == 0 || process.slot < 0 || !is_pinned(address)) return;
    Locked locked;
    Block* block = block_holding(address);
    if (block == nullptr) return;
    check_host_access(*block, address, bytes, writes, writes ? "write" : "read",
                      [&] { return unwound_site(call); });
    change_pages(*block, address_ = address, bytes_ = bytes, [](Page& page) { ++page.visitors; });
}

PinnedAccess::PinnedAccess(const PinnedUse& use, CoreClock& copier) {
    Block* block = checking() && use.bytes > 0 ? block_holding(use.address) : nullptr;
    if (block == nullptr) return;
    for_conflicting_flights(*block, use.address, use.bytes, use.writes, [&](const Flight& other) {
        if (other.last_made.tick == 0 || copier.knows(kScalar, other.last_made)) return;
        report_race(*block, other, {use.site, use.copier, use.writes ? "write" : "read"},
                    use.address,
                    "put both copies on one stream, or order the streams with aclrtRecordEvent and "
                    "aclrtStreamWaitEvent");
    });
    Flight& flight = block->flights.at(key_of(use));
    --flight.waiting;
    flight.last_made = copier.issue(kScalar);
    pinned().made[use.copier].emplace_back(flight.last_made, key_of(use));
    change_pages(*block, address_ = use.address, bytes_ = use.bytes,
                 [](Page& page) { ++page.visitors; });
}

PinnedAccess::~PinnedAccess() {
    if (bytes_ == 0) return;
    const int error = errno;
    Locked locked;
    if (Block* block = block_holding(address_))
        change_pages(*block, address_, bytes_, [](Page& page) { --page.visitors; });
    errno = error;
}

bool open_pinned_page(uint64_t address, bool writes, bool can_trap, SiteId (*site)()) {
    if (!is_pinned(address)) return false;
    // A forked child has its own copy of the page, which no device uses.
    if (process.slot < 0)
        return mprotect(pointer_to(address & -page_bytes), page_bytes, PROT_READ | PROT_WRITE) == 0;
    Locked locked;
    Block& block = *block_holding(address);
    const bool races =
        check_host_access(block, address, 1, writes, writes ? "write" : "read", site);
    const uint32_t most_steps = !can_trap                              ? 0
                                : ++pinned().steps < kStepsBeforeLater ? kStepsPerPage
                                                                       : kStepsPerPageLater;
    change_pages(block, address, 1, [&](Page& page) {
        const bool spent =
            ++page.steps > most_steps && page.protection() != (PROT_READ | PROT_WRITE);
        if (static bool said; spent && !races && !std::exchange(said, true)) {
            note(
                "the host works so much in the same page as an asynchronous copy that only some of "
                "those accesses were checked; keep pinned buffers a page apart");
        }
        page.unwatched |= races || spent;
        page.visitors += can_trap;
    });
    return true;
}

void close_pinned_page(uint64_t address) {
    if (process.slot < 0) return;
    Locked locked;
    if (Block* block = block_holding(address))
        change_pages(*block, address, 1, [](Page& page) { --page.visitors; });
}

}  // namespace shmemtest::model
