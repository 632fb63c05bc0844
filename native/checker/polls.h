// Judges a read that races with a write: it is a wait if the reader would not have gone on without
// that write. A wait acquires what the writer had completed, and the whole of each unit that it
// saw.
#pragma once

#include <functional>
#include <optional>

#include "checker/readers.h"

namespace shmemtest::model {

// The reads of global memory that one operation makes.
class Looks {
public:
    // Call before recording the read. May put old contents in memory, until end_showing(); if so,
    // returns the order of the first write that they lack, and otherwise 0.
    uint64_t judge(uint64_t address, uint64_t bytes, Access& read, const Observer& who);
    // Call after the operation's last read. Nothing orders its blocks, so none acquires before
    // then.
    void conclude(const Access& operation, const Observer& who);

private:
    Clock acquired_;
    std::vector<std::pair<uint64_t, uint64_t>> waited_for_;
    uint64_t first_address_ = 0;
};

// For a wait or test call whose word satisfies it. It acquires the order of the oldest value that
// it could have seen and for which `value_if_it_holds` gives a number.
void end_wait(uint64_t address, uint64_t bytes, const Access& read, const Observer& who,
              bool blocks,
              const std::function<std::optional<long double>(const uint8_t*)>& value_if_it_holds);

// Must come before any other access to memory.
void end_showing();

// So that a case does the same alone as after others.
void forget_waits();

}  // namespace shmemtest::model
