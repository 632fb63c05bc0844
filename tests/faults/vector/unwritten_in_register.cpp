// A register takes in 24 elements that nothing wrote. They are a fault only if they reach a result.
#include "harness.h"

using namespace Reg;

VECTOR_KERNEL kernel(Buffers b) {
    const auto x = (__ubuf__ float*)0, sum = (__ubuf__ float*)1024;
    const auto places = (__ubuf__ uint32_t*)2048;
    Duplicate(Tile<float>(), 1.0f, 40);
    Duplicate(Tile<uint32_t>(2048), 0u, 40);
    uint32_t count = b.fixed ? 40 : 64;
    __VEC_SCOPE__ {
        RegTensor<float> values;
        RegTensor<uint32_t> indices;
        const MaskReg mask = UpdateMask<float>(count);
        LoadAlign(values, x);  // error: never-written
        Exp(values, values, CreateMask<float>());
        Reduce(values, values, mask);
        StoreAlign<float, StoreDist::DIST_FIRST_ELEMENT_B32>(sum, values, mask);
        LoadAlign(indices, places);        // error: never-written
        Gather(values, x, indices, mask);  // error: never-written
    }
    Order<HardEvent::V_MTE3>();
    const DataCopyExtParams one(1, 4, 0, 0, 0);
    DataCopyPad(Global<float>(b.output), Tile<float>(1024), one);  // error: never-written
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
