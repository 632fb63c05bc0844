// Calls that every rank's host makes together.
#pragma once

#include "simulation/call.h"

namespace shmemtest::model {

// A barrier of the hosts. The last to arrive checks that all made the same call, of the same size.
void meet_hosts(HostCall& call, uint64_t bytes = 0, uint64_t detail = 0);
// Waits at a rendezvous whose members are given by simulation().slot_of_pe.
void meet_hosts_at(Rendezvous& rendezvous, HostCall& call, int pe, int pe_count);

}  // namespace shmemtest::model
