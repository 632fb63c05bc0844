// A copy is longer than its buffer.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, b.fixed ? 1024 : 512);
    DataCopy(buffer.Get<uint8_t>(), Global(b.input), 1024);  // error: local-bounds
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
