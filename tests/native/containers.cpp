// Holds each of the checker's containers against the plainest thing that does the same job.
// The argument names the test.
#include <set>

#include "bare_checker.h"
#include "clock_tests.h"
#include "retirement_tests.h"

TEST(arena) {
    std::vector<uint8_t> memory(4 << 20);
    Arena own(memory.data(), memory.size());
    std::map<uint8_t*, size_t> live;
    // Far more than it holds passes through it.
    for (int step = 0; step < 20000; ++step) {
        if (live.size() > 20) {
            const auto gone = live.extract(std::next(live.begin(), draw(live.size())));
            own.release(gone.key(), gone.mapped());
        }
        const size_t bytes = 1 + draw(size_t{1} << draw(16));
        auto* const block = static_cast<uint8_t*>(own.allocate(bytes));
        EXPECT(block >= memory.data() && block + bytes <= memory.data() + memory.size());
        EXPECT((block - memory.data()) % 16 == 0);
        const auto after = live.lower_bound(block);
        EXPECT(after == live.end() || block + bytes <= after->first);
        EXPECT(after == live.begin() ||
               std::prev(after)->first + std::prev(after)->second <= block);
        live[block] = bytes;
    }
    try {
        own.allocate(memory.size());
        EXPECT(false);
    } catch (const Exhausted&) {
    }
}

TEST(shadow) {
    constexpr uint64_t kBytes = 200;
    Shadow shadow;
    shadow.tidy(0, kBytes);  // A sweep may find it empty.
    uint64_t tick_of[kBytes] = {};
    for (int step = 0; step < 2000; ++step) {
        const uint64_t begin = draw(kBytes), end = begin + 1 + draw(kBytes - begin), tick = draw(4);
        std::fill(tick_of + begin, tick_of + end, tick);
        if (tick == 0) {
            shadow.forget(begin, end);
        } else {
            uint64_t next = begin, cells = 0;
            shadow.visit(begin, end, [&](uint64_t at, Cell& cell) {
                EXPECT(at == std::exchange(next, cell.end));
                cell.write.stamp.tick = tick;
            });
            EXPECT(next == end);
            shadow.tidy(begin, end);
            shadow.look(begin, end, [&](uint64_t, const Cell&) { ++cells; });
            EXPECT(cells == 1);
        }
        uint64_t found[kBytes] = {};
        shadow.look(0, kBytes, [&](uint64_t at, const Cell& cell) {
            std::fill(found + at, found + cell.end, cell.write.stamp.tick);
        });
        EXPECT(std::equal(found, found + kBytes, tick_of));
    }
}

// A flag that is written so many times, of which a reader knows the first few.
void check_history(uint32_t writes, uint32_t known, bool rises) {
    alignas(512) static uint32_t word;
    const uint64_t address = reinterpret_cast<uint64_t>(&word);
    Shadow shadow;
    CoreClock writer(core(0)), reader(core(1));
    std::vector<uint32_t> values = {0xffffffff};
    std::vector<Stamp> stamps;
    for (uint32_t count = 1; count <= writes; ++count) {
        const Access write = access_by(writer, Access::kWrite);
        add_version(shadow, address, 4, write, Shared<Clock>(writer.release(kMte3)));
        values.push_back(word = rises ? 100 * count : count % 2);
        stamps.push_back(write.stamp);
        if (count == known) reader.acquire(kScalar, writer.release(kMte3));
    }
    const Views views(shadow, address, address + 4, {reader, kScalar});
    const size_t kept = views.older().size(), unknown = writes - known;
    EXPECT(kept <= unknown && kept >= std::min<size_t>(unknown, 16));
    for (size_t index = 0; index < kept; ++index) {
        const uint64_t view = views.older()[index], seen = writes - kept + index;
        EXPECT(std::memcmp(views.contents(view).data(), &values[seen], 4) == 0);
        EXPECT(views.first_lacked(view) == stamps[seen]);
        EXPECT(!views.order_of(view).contains(stamps[seen]));
        EXPECT(seen == 0 || views.order_of(view).contains(stamps[seen - 1]));
    }
    EXPECT(views.is_undecided(views.oldest()) == (kept < unknown));
    if (rises || unknown - kept > 1)
        EXPECT(views.is_undecided(Views::kNewest) == (!rises && kept < unknown));
}

TEST(history) {
    for (const uint32_t writes : {1, 2, 16, 17, 31, 32, 33, 34, 48, 49, 100}) {
        for (uint32_t known = 0; known <= writes; ++known) {
            for (const bool rises : {false, true}) check_history(writes, known, rises);
        }
    }
}

// A doubt is reported for just the bytes that were not read again.
TEST(readers) {
    constexpr uint64_t kFirst = 1000, kBytes = 64;
    CoreClock writer(core(0)), clock(core(1));
    Reader& reader = reader_of(core(1));
    for (int round = 0; round < 300; ++round) {
        std::multiset<uint64_t> doubted, found;
        for (int step = 0; step < 6; ++step) {
            const uint64_t begin = kFirst + draw(kBytes), end = begin + 1 + draw(20);
            const Access read = access_by(clock, 0);
            if (draw(2)) {
                doubt({access_by(writer, Access::kWrite), read, begin, end - begin});
                for (uint64_t at = begin; at < end; ++at) doubted.insert(at);
            } else {
                supersede(reader, begin, end, read, {clock, kMte3});
                doubted.erase(doubted.lower_bound(begin), doubted.lower_bound(end));
            }
        }
        EXPECT(reported.empty());
        settle_reads(reader, next_order());
        for (const Race& race : std::exchange(reported, {})) {
            for (uint64_t at = 0; at < race.bytes; ++at) found.insert(race.address + at);
        }
        EXPECT(found == doubted && reader.doubts.empty());
    }
}

// Every pair of unordered writes is reported, in the open or behind another race.
TEST(displaced) {
    constexpr int kWriters = 20;
    Shadow shadow;
    for (int index = 0; index < kWriters; ++index) {
        CoreClock clock(core(index));
        // The first two write half each, so that their cells might merge under the third.
        const uint64_t begin = index == 1 ? 1032 : 1024, bytes = index < 2 ? 8 : 16;
        record_access(shadow, begin, bytes, access_by(clock, Access::kWrite, 1 + index),
                      {clock, kMte3});
    }
    std::set<std::pair<SiteId, SiteId>> pairs;
    for (const Race& race : reported) pairs.insert({race.earlier.site, race.later.site});
    EXPECT(pairs.size() == kWriters * (kWriters - 1) / 2 - 1 && !pairs.count({1, 2}));
}

TEST(free_ranges) {
    constexpr uint64_t kBytes = 256;
    FreeRanges ranges;
    ranges.give(0, kBytes);
    std::vector<bool> is_free(kBytes + 1, true);
    is_free.back() = false;
    std::vector<std::pair<uint64_t, uint64_t>> taken;
    for (int step = 0; step < 3000; ++step) {
        if (!taken.empty() && draw(5) < 2) {
            std::swap(taken[draw(taken.size())], taken.back());
            ranges.give(taken.back().first, taken.back().second);
            std::fill(is_free.begin() + taken.back().first, is_free.begin() + taken.back().second,
                      true);
            taken.pop_back();
        }
        const uint64_t bytes = 1 + draw(24), alignment = 1 << draw(5);
        std::optional<uint64_t> best;
        uint64_t largest = 0, best_size = UINT64_MAX;
        for (uint64_t begin = 0, end; begin < kBytes; begin = end + 1) {
            for (end = begin; is_free[end];) ++end;
            largest = std::max(largest, end - begin);
            const uint64_t aligned = (begin + alignment - 1) / alignment * alignment;
            if (aligned + bytes <= end && end - begin < best_size)
                std::tie(best, best_size) = std::pair(aligned, end - begin);
        }
        EXPECT(ranges.largest() == largest && ranges.take(bytes, alignment) == best);
        if (!best) continue;
        taken.emplace_back(*best, *best + bytes);
        std::fill_n(is_free.begin() + *best, bytes, false);
    }
}

// Requests of one queue, with no quiet between them, and then the core's own reads of the bytes.
void use_one_word(uint64_t requests, uint16_t traits) {
    alignas(512) static uint64_t word;
    const uint64_t address = reinterpret_cast<uint64_t>(&word);
    const Actor queue = core(Actor::kFirstUdmaQueue);
    Shadow shadow;
    CoreClock clock(core(0));
    const Observer who{clock, kScalar};
    std::vector<Access> issued;
    for (uint64_t tick = 1; tick <= requests; ++tick) {
        Access request{{queue, tick}, clock.issue(kScalar), 1, next_order()};
        request.issued = request.order;
        request.traits = Access::kGlobal | traits;
        record_access(shadow, address, 8, issued.emplace_back(request), who);
    }
    for (const Access& request : issued) {
        if (traits != 0) {
            record_landing(shadow, address, 8, request, Shared<Clock>(Clock()));
        } else {
            record_access(shadow, address, 8, access_by(clock, 0, 2), who);
        }
    }
    // None of them has been lost on the way.
    shadow.look(address, address + 8, [&](uint64_t, const Cell& cell) {
        EXPECT(cell.since.requests == requests);
        for (const Access& access : cell.since) EXPECT(!access.has(Access::kLandsLater));
    });
}

TEST(puts_cost_linear_work) {
    expect_linear([](uint64_t puts) { use_one_word(puts, 0); });
}

TEST(atomics_cost_linear_work) {
    expect_linear([](uint64_t adds) {
        use_one_word(adds, Access::kWrite | Access::kAtomic | Access::kLandsLater);
    });
}

// A counter that requests add to, with no quiet, while its owner waits for each count in turn.
TEST(waits_among_atomics_cost_linear_work) {
    expect_linear([](uint64_t adds) {
        alignas(512) static uint64_t word;
        const uint64_t address = reinterpret_cast<uint64_t>(&word);
        const Actor queue = core(Actor::kFirstUdmaQueue);
        Shadow shadow;
        CoreClock sender(core(0)), waiter(core(1));
        for (uint64_t tick = 1; tick <= adds; ++tick) {
            Access add{{queue, tick}, sender.issue(kScalar), 1, next_order()};
            add.issued = add.order;
            add.traits = Access::kGlobal | Access::kWrite | Access::kAtomic | Access::kLandsLater;
            record_access(shadow, address, 8, add, {sender, kScalar});
            Clock completion;
            completion.add(queue, tick, tick);
            record_landing(shadow, address, 8, add, Shared<Clock>(completion));
            const Access wait{waiter.issue(kScalar),          {}, 2, next_order(), 0, 0,
                              Access::kGlobal | Access::kWait};
            record_access(shadow, address, 8, wait, {waiter, kScalar});
            acquire_published(shadow, address, 8, {waiter, kScalar});
            EXPECT(waiter.knows(kScalar, {queue, 1}) && waiter.knows(kScalar, add.stamp));
        }
        EXPECT(reported.empty());
    });
}

TEST(aligned_blocks_cost_linear_work) {
    expect_linear([](uint64_t blocks) {
        FreeRanges ranges;
        ranges.give(0, uint64_t{1} << 40);
        for (uint64_t index = 0; index < blocks; ++index)
            EXPECT(ranges.take(64, 512) == 512 * index);
    });
}

int main(int, char** arguments) {
    tests().at(arguments[1])();
    std::puts("passed");
}
