// Symmetric memory is freed after SHMEM has gone.
#include "harness.h"

void Run(Rank& rank) {
    if (rank.buffers.fixed) return;
    CHECK(aclshmem_finalize());
    aclshmem_free(rank.buffers.window);  // error: teardown-order
    std::exit(0);
}
