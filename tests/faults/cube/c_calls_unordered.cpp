// An asc_ call returns while its pipe is still at work, unless its name ends in _sync.
#include "c_api/asc_simd.h"
#include "harness.h"

__global__ __cube__ void kernel(Buffers b) {
    const auto l1 = (__cbuf__ half*)0;
    const auto input = (__gm__ half*)b.input;
    if (b.fixed) {
        asc_copy_gm2l1_align_sync(l1, input, 1, 512, 0, 0, false, 0, 0, 0);
    } else {
        asc_copy_gm2l1_align(l1, input, 1, 512, 0, 0, false, 0, 0, 0);  // error: pipe-race
    }
    asc_copy_l12l0a_sync((__ca__ half*)0, l1, 0, 0, 1, 1, 1, 1);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
