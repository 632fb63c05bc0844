// What the calls that choose an engine need from the engines.
#pragma once

#include "aclshmem/mte.h"
#include "ascendc/atomic.h"
#include "simulation/call.h"

namespace shmemtest::model {

// The UB that SHMEM uses when a call names none. Every core of a rank has the same offsets.
struct DefaultUb {
    Relay mte = {nullptr, 16 << 10, 0, true};
    Relay udma = {pointer_to(189 << 10), 128, 0, true};
};
inline DefaultUb default_ub;

// Whether the side of the transfer that is on this rank is UB.
bool is_direct(const Transfer& transfer);

// Stores the operand in the default UB, from where MTE3 adds it. Does not wait for that.
void add_through_ub(Call& call, uint64_t address, const Atomic& atomic, uint16_t traits = 0);
uint64_t udma_atomic(Call& call, const void* word, const Atomic& atomic, bool fetches, int pe);

}  // namespace shmemtest::model
