// DataCopy takes at most 4095 blocks.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<uint8_t> all(TPosition::VECIN, 0, 128 << 10);
    const DataCopyParams blocks(b.fixed ? 4095 : 4096, 1, 0, 0);
    DataCopy(all, Global(b.window), blocks);  // error: copy-limit
}

void Run(Rank& rank) {
    aclshmem_free(rank.buffers.window);
    rank.buffers.window = (GM_ADDR)aclshmem_calloc(128 << 10, 1);
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
}
