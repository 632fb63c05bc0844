// Two kernels with barriers of their own do not fit the card together. If one rank starts the
// first and another the second, both hang, batch mode or not.
// options: --schedules 1
#include "harness.h"

__schedmode__(1) VECTOR_KERNEL kernel(aclshmem_team_t team) {
    aclshmemx_barrier_vec(team);  // error: cores-contended
}

void Run(Rank& rank) {
    aclshmem_team_t team = ACLSHMEM_TEAM_INVALID;
    CHECK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 0, 1, aclshmem_n_pes(), &team));
    aclrtStream other = nullptr;
    CHECK(aclrtCreateStream(&other));
    kernel<<<28, nullptr, rank.stream>>>(ACLSHMEM_TEAM_WORLD);       // error: cores-contended
    kernel<<<rank.buffers.fixed ? 28 : 29, nullptr, other>>>(team);  // error: cores-contended
    CHECK(aclrtSynchronizeStream(other));
    CHECK(aclrtDestroyStream(other));
}
