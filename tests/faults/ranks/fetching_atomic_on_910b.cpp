// A 910B can add through UB, but cannot fetch.
// options: --chip 910b
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* word = (__gm__ int32_t*)b.window;
    if (b.fixed) aclshmem_int32_atomic_add(word, 1, Peer());
    if (!b.fixed) aclshmem_int32_atomic_fetch_add(word, 1, Peer());  // error: engine-missing
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
