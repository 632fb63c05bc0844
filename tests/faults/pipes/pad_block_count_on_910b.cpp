// A 910B's DataCopyPad takes at most 4095 blocks too.
// options: --chip 910b
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<uint8_t> all(TPosition::VECIN, 0, 128 << 10);
    const DataCopyExtParams blocks(b.fixed ? 4095 : 4096, 4, 0, 0, 0);
    DataCopyPad(all, Global(b.input), blocks, {});  // error: copy-limit
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
