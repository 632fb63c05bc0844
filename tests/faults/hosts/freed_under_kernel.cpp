// The free overtakes the kernel, and on a card the next allocation takes the same bytes.
// options: --schedules 1
#include "harness.h"

VECTOR_KERNEL kernel(GM_ADDR scratch) {
    DataCopy(Tile(), Global(scratch), 1024);  // error: use-after-free
}

void Run(Rank& rank) {
    void* scratch = aclshmem_calloc(1024, 1);
    kernel<<<1, nullptr, rank.stream>>>((GM_ADDR)scratch);
    if (rank.buffers.fixed) CHECK(aclrtSynchronizeStream(rank.stream));
    aclshmem_free(scratch);  // error: use-after-free
    aclshmem_calloc(1024, 1);
}
