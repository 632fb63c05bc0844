// The host's own accesses to device memory, as events.
#pragma once

#include "simulation/call.h"
#include "simulation/memory/memory.h"

namespace shmemtest::model {

bool host_fill(Call& call, uint64_t address, int value, uint64_t bytes);
// Releasing memory counts as writing all of it: whatever may still use it is a race.
void host_release(HostCall& call, Pool pool, const Allocation& allocation);
// For the end of a message. Empty if the address has not been freed.
std::string describe_earlier_free(uint64_t address);

}  // namespace shmemtest::model
