// Clocks, against plain sets of events, and what they cost with many ranks or many requests.
#pragma once

#include <bitset>

#include "bare_checker.h"

// Makes a few clocks learn, join and settle at random. `longest` bounds a run of ticks, and
// `batch` how many runs a clock learns in one step.
template <uint64_t kTicks>
void check_clocks(int steps, uint64_t longest, uint64_t batch) {
    const Actor actors[] = {Actor::of(0, 0, 0), Actor::of(0, 0, Actor::kFirstUdmaQueue + 1000),
                            Actor::of(1, 255, Actor::kHost), Actor::of(1023, 0, 1).on(kMte3)};
    using Events = std::array<std::bitset<kTicks + 2>, std::size(actors)>;
    std::vector<std::pair<Clock, Events>> clocks(4);
    for (int step = 0; step < steps; ++step) {
        auto& [clock, events] = clocks[draw(4)];
        const auto [other, others] = clocks[draw(4)];
        const uint64_t choice = draw(20);
        if (choice < 8) {
            for (uint64_t runs = 1 + draw(batch); runs > 0; --runs) {
                const uint64_t who = draw(4), first = 1 + draw(kTicks);
                const uint64_t most = draw(2 * batch) == 0 ? longest : 1;
                const uint64_t last = std::min(first + draw(most), kTicks);
                clock.add(actors[who], first, last);
                for (uint64_t tick = first; tick <= last; ++tick) events[who].set(tick);
            }
        } else if (choice < 15) {
            clock.join(other);
            for (size_t who = 0; who < events.size(); ++who) events[who] |= others[who];
        } else if (choice < 19) {
            clock.settle();
        } else {
            std::tie(clock, events) = std::pair<Clock, Events>();
        }
        EXPECT(clock.empty() == (events == Events{}));
        for (size_t who = 0; who < events.size(); ++who) {
            uint64_t through = 0, latest = kTicks;
            while (latest > 0 && !events[who][latest]) --latest;
            while (events[who][through + 1]) ++through;
            EXPECT(clock.known_through(actors[who]) == through);
            for (int look = 0; look < 100; ++look) {
                const uint64_t tick = draw(kTicks + 1);
                EXPECT(clock.contains({actors[who], tick}) == events[who][tick]);
                EXPECT(clock.contains_later({actors[who], tick}) == (tick < latest));
            }
        }
    }
}

TEST(small_clocks) { check_clocks<40>(600, 4, 1); }

// So many runs that a rank's must be kept in several parts.
TEST(large_clocks) { check_clocks<12000>(30, 6000, 4000); }

TEST(units_are_dropped_once_their_write_is_known) {
    const Actor queue = core(Actor::kFirstUdmaQueue);
    const auto unit = [&](uint64_t tick) { return unit_of({queue, tick}, 0); };
    Clock clock;
    for (uint64_t tick = 1; tick <= 5000; ++tick)
        clock.add(queue.units(), unit(tick).tick, unit(tick).tick);
    clock.add(queue, 1, 4000);
    clock.settle();
    for (uint64_t tick = 1; tick <= 5000; ++tick) {
        EXPECT(clock.contains({queue, tick}) == (tick <= 4000));
        EXPECT(clock.contains(unit(tick)) == (tick > 4000));
    }
}

// Every rank quiets every other, and then they all meet; twice, with a host that looks on.
TEST(a_barrier_costs_work_in_step_with_what_it_gathers) {
    const auto work = [](uint32_t ranks) {
        const uint64_t before = blocks_run;
        std::vector<CoreClock> cores;
        std::vector<Clock> hosts(ranks);
        for (uint32_t rank = 0; rank < ranks; ++rank) cores.emplace_back(Actor::of(rank, 0, 0));
        for (uint64_t round = 1; round <= 2; ++round) {
            Clock gathered;
            for (uint32_t rank = 0; rank < ranks; ++rank) {
                for (uint32_t peer = 0; peer < ranks; ++peer)
                    cores[rank].learn(Actor::of(rank, 0, Actor::kFirstUdmaQueue + peer), round);
                cores[rank].issue(kScalar);
                gathered.join(cores[rank].release(kScalar));
            }
            gathered.settle();
            for (uint32_t rank = 0; rank < ranks; ++rank) {
                cores[rank].adopt(gathered);
                hosts[rank].join(cores[rank].release(kScalar));
                hosts[rank].settle();
                EXPECT(hosts[rank].contains({Actor::of(0, 0, Actor::kFirstUdmaQueue + 1), round}));
            }
        }
        return blocks_run - before;
    };
    // Three times the ranks have nine times the queues.
    EXPECT(work(96) <= 12 * work(32));
}
