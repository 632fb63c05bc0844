// The scalar unit's loads and stores.
#pragma once

#include "simulation/cores/core.h"

namespace shmemtest::model {

// Records an access through a raw pointer, and returns where to make it.
void* raw_element(Core& core, uint64_t address, uint64_t bytes, bool store);

}  // namespace shmemtest::model
