// A team's barrier is found by the team's number, which a rank with one more team has higher.
#include "harness.h"

VECTOR_KERNEL kernel(aclshmem_team_t team) {
    aclshmem_barrier(team);  // error: barrier
}

void Run(Rank& rank) {
    aclshmem_team_t alone, both;
    CHECK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, rank.buffers.fixed ? rank.me : 0, 1, 1, &alone));
    CHECK(aclshmem_team_split_strided(ACLSHMEM_TEAM_WORLD, 0, 1, 2, &both));
    kernel<<<1, nullptr, rank.stream>>>(both);
}
