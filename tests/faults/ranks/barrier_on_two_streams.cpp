// Kernels on two streams use the world's barrier. The twin gives the second a team of its own.
#include "harness.h"

VECTOR_KERNEL kernel(aclshmem_team_t team) {
    aclshmemx_barrier_vec(team);  // error: shared-barrier
}

void Run(Rank& rank) {
    aclshmem_team_t team = ACLSHMEM_TEAM_WORLD;
    if (rank.buffers.fixed) CHECK(aclshmem_team_split_strided(team, 0, 1, aclshmem_n_pes(), &team));
    aclrtStream other = nullptr;
    CHECK(aclrtCreateStream(&other));
    kernel<<<2, nullptr, rank.stream>>>(ACLSHMEM_TEAM_WORLD);  // error: shared-barrier
    kernel<<<2, nullptr, other>>>(team);                       // error: shared-barrier
    CHECK(aclrtSynchronizeStream(other));
    CHECK(aclrtDestroyStream(other));
}
