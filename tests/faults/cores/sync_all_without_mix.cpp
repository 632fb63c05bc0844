// SyncAll needs a MIX kernel type, even with no cube work.
#include "harness.h"

__vector__ __global__ __aicore__ void kernel(Buffers b) {
    b.fixed ? aclshmem_barrier_all() : SyncAll();  // error: needs-mix-kernel
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
