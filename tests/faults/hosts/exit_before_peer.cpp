// Rank 1 has nothing to do and leaves, taking with it the heap that rank 0 reads.
// options: --schedules 1
// warning with no line: teardown-order
#include <unistd.h>

#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    DataCopy(Tile(), Global((GM_ADDR)aclshmem_ptr(b.window, 1)), 1024);  // error: use-after-free
}

void Run(Rank& rank) {
    if (rank.me == 0) {
        usleep(300000);
        kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    }
    CHECK(aclrtSynchronizeStream(rank.stream));
    if (!rank.buffers.fixed) std::exit(0);  // error: use-after-free
}
