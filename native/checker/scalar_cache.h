// One core's cache of global memory: write-back, and coherent with nothing.
#pragma once

#include <map>

#include "checker/races.h"

namespace shmemtest::model {

class ScalarCache {
public:
    static constexpr uint64_t kLineBytes = 64;

    // Notes a scalar access, and reports a load from a line that has since changed in memory.
    void touch(Shadow& shadow, uint64_t address, uint64_t bytes, const Access& access);

    // Writes back and invalidates. Flag-sized stores are published as they reach memory.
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
        Shared<Clock> published;
    };

    static void write_back(uint64_t address, const Line& line, Flush& flush,
                           const Observer& observer);

    std::map<uint64_t, Line> lines_;
};

}  // namespace shmemtest::model
