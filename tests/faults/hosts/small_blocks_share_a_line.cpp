// Each core has a counter of its own. The model keeps them apart, but a card packs them in one line.
#include "harness.h"

VECTOR_KERNEL kernel(GM_ADDR first, GM_ADDR second) {
    auto counter = Global<int32_t>(GetBlockIdx() == 0 ? first : second);
    counter.SetValue(0, 1);  // error: shared-cache-line
    FlushLine(counter);
}

void Run(Rank& rank) {
    const size_t bytes = rank.buffers.fixed ? 64 : 4;
    void* first = aclshmem_malloc(bytes);
    void* second = aclshmem_malloc(bytes);
    kernel<<<2, nullptr, rank.stream>>>((GM_ADDR)first, (GM_ADDR)second);
}
