// The registers of one core that outlast a call. Each kernel starts with these values.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "checker/core_clock.h"
#include "checker/finding.h"

namespace shmemtest::model {

// Which elements a vector call works on. As a counter, the first word is how many in all.
struct MaskRegister {
    bool is_counter = false;
    uint64_t words[2] = {~uint64_t{0}, ~uint64_t{0}};
};

// A 950's lock between its pipes.
struct PipeMutex {
    std::optional<Lane> holder;
    SiteId locked_at = 0;
    Lane released_by = kScalar;
    PipeClock released;
};

// Whether a fractal of L0C holds a finished result, and what had been done when that last changed.
struct UnitFlag {
    bool is_full = false;
    std::shared_ptr<PipeClock> changed;
};

struct Registers {
    MaskRegister mask;
    std::map<int, PipeMutex> mutexes;
    std::map<uint64_t, UnitFlag> unit_flags;
    uint32_t allocated_mutexes = 0;
    bool saturation_is_global = true;
};

}  // namespace shmemtest::model
