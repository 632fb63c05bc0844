// Rank 0's host waits in a barrier that rank 1 never reaches.
// warning with no line: teardown-order
#include "harness.h"

void Run(Rank& rank) {
    if (rank.me == 1 && !rank.buffers.fixed) _Exit(0);
    aclshmem_barrier_all();  // error: host-collective
}
