// Within a vector function, loads and stores overtake each other unless a LocalMemBar lies between.
#include "harness.h"

using namespace Reg;
using Floats = __ubuf__ float*;

__simd_vf__ void Fill(Floats to) {
    RegTensor<float> ones;
    Duplicate(ones, 1);
    for (int row = 0; row < 4; ++row) StoreAlign(to + row * 64, ones, CreateMask<float>());
}

__simd_vf__ void Hazards(Floats x, bool fixed) {
    RegTensor<float> a, b, c;
    const MaskReg all = CreateMask<float>();
    Duplicate(a, 2);
    Duplicate(c, 3);
    StoreAlign(x, a, all);  // error: missing-mem-bar
    if (fixed) LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    LoadAlign(a, x);  // error: missing-mem-bar
    StoreAlign(x + 256, a, all);

    LoadAlign(b, x + 64);  // error: missing-mem-bar
    if (fixed) LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();
    StoreAlign(x + 64, c, all);  // error: missing-mem-bar

    StoreAlign(x + 128, b, all);  // error: missing-mem-bar
    if (fixed) LocalMemBar<MemType::VEC_STORE, MemType::VEC_STORE>();
    StoreAlign(x + 128, c, all);  // error: missing-mem-bar

    StoreAlign(x + 192, c, all);  // error: missing-mem-bar
    if (fixed) LocalMemBar<MemType::VEC_ALL, MemType::SCALAR_ALL>();
    Duplicate(a, x[192]);  // error: missing-mem-bar
}

// No barrier is needed: each store waits for the load that feeds it, and what a load takes in
// beyond its row is never used.
__simd_vf__ void ShortRowsInPlace(Floats x) {
    RegTensor<float> in, out;
    const MaskReg row = CreateMask<float, MaskPattern::VL16>();
    for (int index = 3; index >= 0; --index) {
        LoadAlign(in, x + index * 16);
        Exp(out, in, row);
        StoreAlign(x + index * 16, out, row);
    }
}

VECTOR_KERNEL kernel(Buffers b) {
    const auto x = (Floats)1024;
    Fill(x);
    asc_vf_call<Hazards>(x, b.fixed);
    ShortRowsInPlace(x);
    ShortRowsInPlace(x);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
