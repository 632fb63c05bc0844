// One rank allocates while the other is in a barrier.
#include "harness.h"

void Run(Rank& rank) {
    if (rank.me == 0 || rank.buffers.fixed) {
        aclshmem_malloc(1024);  // error: collective-mismatch
    } else {
        aclshmem_barrier_all();  // error: collective-mismatch
    }
}
