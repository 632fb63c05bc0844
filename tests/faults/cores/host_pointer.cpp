// The kernel is given host memory.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    DataCopy(Tile(), Global(b.input), 1024);  // error: host-pointer
}

void Run(Rank& rank) {
    if (!rank.buffers.fixed) CHECK(aclrtMallocHost((void**)&rank.buffers.input, 1024));
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
}
