// The checker's containers with no model around them, and what a test of them needs.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <random>

// One translation unit compiles several times faster than a dozen.
#include "checker/arena.cpp"
#include "checker/clock.cpp"
#include "checker/core_clock.cpp"
#include "checker/displaced.cpp"
#include "checker/event_set.cpp"
#include "checker/history.cpp"
#include "checker/races.cpp"
#include "checker/readers.cpp"
#include "checker/retirement.cpp"
#include "checker/settled_events.cpp"
#include "checker/shadow.cpp"
#include "simulation/memory/free_ranges.cpp"

#define EXPECT(condition) \
    if (!(condition)) std::exit((std::printf("line %d: %s\n", __LINE__, #condition), 1))

inline std::map<std::string, void (*)()>& tests() {
    static std::map<std::string, void (*)()> all;
    return all;
}

#define TEST(name)                                           \
    void test_##name();                                      \
    const auto listed_##name = tests()[#name] = test_##name; \
    void test_##name()

// The compiler calls this in every basic block, which measures work with no clock.
inline uint64_t blocks_run = 0;
extern "C" __attribute__((no_sanitize_coverage)) void __sanitizer_cov_trace_pc() { ++blocks_run; }

namespace shmemtest::model {

struct Exhausted {};
inline std::vector<Race> reported;

inline uint64_t draw(uint64_t bound) {
    static std::mt19937_64 seeded(1);
    return seeded() % bound;
}

Arena& arena() {
    constexpr size_t kBytes = 256 << 20;
    static Arena only(static_cast<uint8_t*>(std::malloc(kBytes)), kBytes);
    return only;
}
void arena_exhausted() { throw Exhausted{}; }

Readers& readers() {
    static Readers only;
    return only;
}
uint64_t next_order() {
    static uint64_t order = 0;
    return ++order;
}

Race race_between(const Conflict& conflict, const Observer&) {
    return {conflict.earlier, conflict.later, conflict.address, conflict.bytes};
}
void report_race(const Race& race) { reported.push_back(race); }
uint8_t unwritten_byte(uint64_t) { return kPoisonByte; }
bool is_remote(uint64_t, Actor) { return false; }
bool was_used(const Fetch&, uint64_t, uint64_t) { return false; }
bool auto_sync_covers(const Access&, const Access&) { return false; }

// No test gets to these.
bool Probe::follows(const Race&) const { std::abort(); }
void report_unflushed(const Race&) { std::abort(); }
void report(const Finding&) { std::abort(); }
bool already_reported(Rule, SiteId, SiteId) { std::abort(); }
std::string format(const char*, ...) { std::abort(); }
std::string at(SiteId) { std::abort(); }
std::string describe_actor(Actor) { std::abort(); }
std::string describe_bytes(uint64_t, uint64_t) { std::abort(); }

}  // namespace shmemtest::model

using namespace shmemtest::model;

inline Actor core(uint32_t index) { return Actor::of(0, 0, index); }

inline Access access_by(CoreClock& clock, uint16_t traits, SiteId site = 1) {
    Access access{clock.issue(kMte3), {}, site, next_order()};
    access.traits = traits | Access::kGlobal;
    return access;
}

template <class Job>
void expect_linear(Job job) {
    const auto work = [&](uint64_t size) {
        const uint64_t before = blocks_run;
        job(size);
        return blocks_run - before;
    };
    const uint64_t small = work(600);
    EXPECT(small > 600 && work(6000) <= 12 * small);
}
