// A host's puts, signals and waits are kernels of one core, on a stream that SHMEM keeps.
#pragma once

#include "simulation/call.h"

namespace shmemtest::model {

// Enqueues the body, on SHMEM's stream if none is given.
void run_from_host(const char* name, std::function<void()> body, void* stream = nullptr);
void await_shmem_stream(HostCall& call);

}  // namespace shmemtest::model
