// Operands that the library takes without a word.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    auto* word = (__gm__ int32_t*)(b.window + (b.fixed ? 0 : 2));
    auto* real = (__gm__ float*)(b.window + 512);
    const non_contiguous_copy_param rows{2, 64, b.fixed ? 64u : 32u, 64};
    aclshmem_int32_atomic_inc(word, Peer());  // error: misaligned
    if (b.fixed) aclshmemx_udma_atomic_add(real, 1.0f, Peer());
    if (!b.fixed) aclshmemx_udma_atomic_fetch_add(real, 1.0f, Peer());  // error: unsupported-type
    aclshmemx_udma_quiet(Peer());
    aclshmem_quiet();
    aclshmem_uint8_put_nbi(b.window + 1024, b.input, rows, Peer());  // error: bad-argument
    aclshmem_barrier(b.fixed ? ACLSHMEM_TEAM_WORLD : 7);             // error: bad-argument
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
