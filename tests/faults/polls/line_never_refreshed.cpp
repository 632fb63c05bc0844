// Without a flush the loop would spin on its cached line, had it looked before the flag came.
// options: --schedules 1
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    if (GetBlockIdx() == 0) {
        aclshmemx_signal_op((__gm__ int32_t*)b.window, 1, ACLSHMEM_SIGNAL_SET, aclshmem_my_pe());  // error: stale-load
        return;
    }
    // Long enough for the other core to go first.
    for (volatile int delay = 0; delay < 300000; delay = delay + 1) continue;
    while (*(volatile __gm__ int32_t*)b.window == 0) {  // error: stale-load
        if (b.fixed) FlushLine(Global(b.window));
    }
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
