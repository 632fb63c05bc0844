// Two cores store to different words of one line.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    GlobalTensor<int32_t> mine = Global<int32_t>(b.output)[GetBlockIdx() * (b.fixed ? 16 : 1)];
    mine.SetValue(0, 1);  // error: shared-cache-line
    FlushLine(mine);
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
