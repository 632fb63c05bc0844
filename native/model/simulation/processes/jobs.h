// Which SHMEM job a process belongs to. Every function here needs the lock.
#pragma once

#include <string>

#include "simulation/simulation.h"

namespace shmemtest::model {

// Makes job() the one that is gathering at the meeting point, or a new one.
void enter_job(const std::string& meeting_point, int pe, int pe_count);
// Frees the slots of jobs that have ended, for a simulation that is never empty.
void reclaim_slots();

}  // namespace shmemtest::model
