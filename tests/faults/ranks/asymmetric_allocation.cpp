// The ranks allocate different sizes.
#include "harness.h"

void Run(Rank& rank) {
    const size_t bytes = rank.buffers.fixed ? 1024 : 1024 * (rank.me + 1);
    aclshmem_malloc(bytes);  // error: asymmetric-allocation
}
