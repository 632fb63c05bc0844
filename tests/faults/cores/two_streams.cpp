// Kernels on two streams write the same bytes.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<int32_t>(), 7, 256);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global(b.output), Tile(), 1024);  // error: memory-race
}

void Run(Rank& rank) {
    aclrtStream other = nullptr;
    CHECK(aclrtCreateStream(&other));
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    if (rank.buffers.fixed) CHECK(aclrtSynchronizeStream(rank.stream));
    kernel<<<1, nullptr, other>>>(rank.buffers);
    CHECK(aclrtDestroyStream(other));
}
