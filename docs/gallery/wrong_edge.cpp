// There is a barrier between the sum and the copy out, but it orders the wrong pipes.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<float> values = Tile<float>();
    DataCopy(values, Global<float>(b.input), 256);
    Order<HardEvent::MTE2_V>();
    Add(values, values, values, 256);  // error: pipe-race
    PipeBarrier<PIPE_V>();
    if (b.fixed) Order<HardEvent::V_MTE3>();
    DataCopy(Global<float>(b.output), values, 256);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
