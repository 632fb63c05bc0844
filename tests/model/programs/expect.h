// Checks for programs that test the model's calls. A wrong result crashes on its line.
#pragma once

#include "harness.h"

#define EXPECT(condition) \
    if (!(condition)) printf("line %d: not %s\n", __LINE__, #condition), __builtin_trap()

__aicore__ inline int Previous() { return (aclshmem_my_pe() + aclshmem_n_pes() - 1) % aclshmem_n_pes(); }

// Ends a step on every rank: nothing is in a pipe or a cache.
__aicore__ inline void Settle() {
    aclshmem_quiet();
    aclshmem_barrier_all();
}
