// The device is reset while SHMEM still uses it.
#include "harness.h"

void Run(Rank& rank) {
    if (rank.buffers.fixed) return;
    aclrtResetDevice(rank.me);  // error: teardown-order
    std::exit(aclshmem_finalize());
}
