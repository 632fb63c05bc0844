// What a program leaves undone when it ends with status 0.
#pragma once

namespace shmemtest::model {

// Needs the lock.
void check_departure();

}  // namespace shmemtest::model
