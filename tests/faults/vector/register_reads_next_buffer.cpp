// A load reaches into the buffer that a copy is filling. That is a race only if those lanes are used.
#include "harness.h"

using namespace Reg;

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<float>(), 1.0f, 32);
    DataCopy(Tile<float>(128), Global<float>(b.input), 32);  // error: pipe-race
    uint32_t count = b.fixed ? 32 : 33;
    __VEC_SCOPE__ {
        RegTensor<float> values;
        UnalignReg rest;
        auto to = (__ubuf__ float*)2048;
        LoadAlign(values, (__ubuf__ float*)0);  // error: pipe-race
        StoreAlign((__ubuf__ float*)1024, values, UpdateMask<float>(count));
        StoreUnAlign(to, values, rest, 3);
        if (b.fixed) StoreUnAlignPost(to, rest, 0);
        to += 64;
        StoreUnAlign(to, values, rest, 8);  // error: bad-argument
    }
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
