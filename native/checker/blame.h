// Finds the wait that let a race through, by ending on a value that was not meant for it.
#pragma once

#include <optional>

#include "checker/races.h"

namespace shmemtest::model {

struct Blame {
    std::string cause;
    std::string fix;
    std::optional<Place> wait = {};
};

std::optional<Blame> blame_wait(const Race& race);

// Notes what a wait has seen. Another look by the same wait replaces it.
void note_wait(const Access& read, uint64_t address, SharedVector<PastWait::Word> words);
void note_end_of_kernel(Actor core, uint64_t began);

}  // namespace shmemtest::model
