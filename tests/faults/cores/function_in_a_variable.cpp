// A variable that starts as a function's address leads each kind of core to its own code.
#include "harness.h"

static int64_t totals[2];

__aicore__ inline void Work(bool fixed) {
    if ASCEND_IS_AIC
        totals[fixed ? GetBlockIdx() : 0] = GetBlockIdx() + 1;  // error: memory-race
}

static void (*work)(bool) = Work;

__global__ __aicore__ __mix__(1, 1) void mixed(bool fixed) { work(fixed); }

void Run(Rank& rank) { mixed<<<2, nullptr, rank.stream>>>(rank.buffers.fixed); }
