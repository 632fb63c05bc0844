// The host's threads, as actors.
#pragma once

#include "checker/core_clock.h"

namespace shmemtest::model {

// What the calling host thread knows to have completed.
CoreClock& host_clock();

}  // namespace shmemtest::model
