// Checks on the operands that name another rank's memory.
#pragma once

#include "simulation/call.h"

namespace shmemtest::model {

// Each reports what is wrong, and returns false or 0.
bool check_initialised(Call& call);
bool check_peer(Call& call, int pe);
// Takes the caller's own symmetric address, and returns the same bytes in the peer's heap.
uint64_t translate(Call& call, uint64_t address, uint64_t bytes, int pe, const char* verb);

inline uint64_t peer_address(uint64_t address, int pe) {
    return address - layout::heap_of(process.slot) + layout::heap_of(job().slot_of_pe[pe]);
}

}  // namespace shmemtest::model
