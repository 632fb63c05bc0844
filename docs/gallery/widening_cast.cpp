// The halves borrow the floats' buffer, so the Cast overwrites what it has yet to read.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<float> wide = Tile<float>();
    const LocalTensor<half> narrow = b.fixed ? Tile<half>(4096) : wide.ReinterpretCast<half>();
    DataCopy(narrow, Global<half>(b.input), 1024);
    Order<HardEvent::MTE2_V>();
    Cast(wide, narrow, RoundMode::CAST_NONE, 1024);  // error: in-place-overlap
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
