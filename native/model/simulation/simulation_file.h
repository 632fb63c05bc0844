// The anonymous file that holds the simulation, and this process's mappings of it.
#pragma once

namespace shmemtest::model {

bool is_simulation_open();
// Maps the simulation, and builds it if no other process has.
void open_simulation();

}  // namespace shmemtest::model
