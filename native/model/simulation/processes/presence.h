// Tells the launcher of the processes of a user's program, which need not be its children.
#pragma once

namespace shmemtest::model {

// Call at load. A process that fails before it sets a device may have been meant as a rank.
void watch_for_early_failure();
void announce_arrival();
// Also for a process that has no slot.
void announce_exit(int status);

}  // namespace shmemtest::model
