// Lets the launcher tell the output of a wrapped command's ranks apart.
#pragma once

namespace shmemtest::model {

// Gives this process a pipe of its own, in place of the command's. A stream that the command has
// sent elsewhere stays as it is, and so does all if the launcher cannot be reached.
void take_own_output();

}  // namespace shmemtest::model
