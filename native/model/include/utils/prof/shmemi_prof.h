// Cycle counts for stretches of a kernel. On the profiled rank only, each mark drains the pipes.
#pragma once

#include "shmem.h"

#define SHMEMI_PROF_START(frame) shmemtest::model::mark_profile(frame, false);
#define SHMEMI_PROF_END(frame) shmemtest::model::mark_profile(frame, true);
