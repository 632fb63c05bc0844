// The anonymous file that holds the machine, and this process's mappings of it.
#pragma once

namespace shmemtest::model {

bool is_machine_open();
// Maps the machine, and builds it if no other process has.
void open_machine();

}  // namespace shmemtest::model
