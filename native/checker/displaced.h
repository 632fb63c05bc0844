// A write takes the place of the accesses before it, and stands for them in later races. If the
// user accepts such a race, those behind it must still be told. The launcher shows them only then.
#pragma once

#include "checker/races.h"

namespace shmemtest::model {

// Call before `write` replaces the accesses of a cell of global memory.
void keep_displaced(Cell& cell, uint64_t begin, const Access& write, const Observer& observer);

// What else the later access of a race conflicts with, behind the cell's last write.
Shared<SharedVector<Race>> races_behind(const Conflict& conflict, const Observer& observer);

// Reports races with what was displaced by a write that raced with it, and so cannot stand for it.
void check_displaced(const Cell& cell, uint64_t begin, const Access& later,
                     const Observer& observer);

}  // namespace shmemtest::model
