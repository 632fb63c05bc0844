// A null scratch buffer is UB offset 0, where the kernel keeps data.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<int32_t> kept = Tile<int32_t>(b.fixed ? 128 : 0);
    Duplicate(kept, 7, 256);
    PipeBarrier<PIPE_ALL>();
    __ubuf__ uint8_t* none = nullptr;
    aclshmemx_udma_put_nbi(b.window, b.input, none, 1024, Peer());  // error: scratch-collision
    aclshmemx_udma_quiet(Peer());
    DataCopy(Global<int32_t>(b.output), kept, 256);  // error: scratch-collision
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
