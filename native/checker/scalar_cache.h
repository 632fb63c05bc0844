// One core's cache of global memory: write-back, and coherent with nothing.
#pragma once

#include <map>

#include "checker/races.h"

namespace shmemtest::model {

// The simulation's to define.
std::vector<uint64_t> same_line_on_a_card(uint64_t line, uint64_t line_bytes);

class ScalarCache {
public:
    static constexpr uint64_t kLineBytes = 64;

    // Notes a scalar access, and reports a load from a line that has since changed in memory.
    void touch(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& access);

    // For a load that was given what the bytes held before the write at `order`.
    void backdate(uint64_t address, uint64_t bytes, uint64_t order);

    // Whether this is the line that the core last asked to refresh.
    bool was_flushed(uint64_t address) const { return (address & -kLineBytes) == last_flushed_; }

    // The addresses of its lines, and those that share one of them on a card.
    std::vector<std::pair<uint64_t, uint64_t>> ranges() const;

    // Writes back and invalidates. Stores are published as they reach memory.
    void flush_line(uint64_t address, uint64_t order, const Observer& observer);
    void flush_all(uint64_t order, const Observer& observer);

private:
    struct Line {
        Shadow* shadow;
        uint64_t filled_at;
        Access last_store = {};
    };

    struct Flush {
        Stamp stamp;
        uint64_t order;
        Shared<Clock> published = {};
    };

    static void write_back(uint64_t address, const Line& line, Flush& flush,
                           const Observer& observer);

    std::map<uint64_t, Line> lines_;
    uint64_t last_flushed_ = 0;
};

}  // namespace shmemtest::model
