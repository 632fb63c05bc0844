// SHMEM's barrier among cores is scalar flags, so a copy that is still in its pipe is not covered.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (GetBlockIdx() == 0) {
        DataCopy(Tile(), Global(b.input), 1024);
        Order<HardEvent::MTE2_MTE3>();
        DataCopy(Global(b.output), Tile(), 1024);  // error: memory-race
        if (b.fixed) Order<HardEvent::MTE3_S>();
    }
    aclshmemi_barrier_core_soft();
    if (GetBlockIdx() == 1) DataCopy(Tile(), Global(b.output), 1024);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
