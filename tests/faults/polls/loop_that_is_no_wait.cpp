// Neither the way a loop steps nor how often it rereads a word makes it a wait.
#include "polling.h"

struct Steps {
    __aicore__ bool Next() { return (size *= 2) <= 256; }
    int size = 1;
};

VECTOR_KERNEL kernel(Buffers b) {
    RAISE(b.window, 3);  // error: memory-race
    if (b.fixed) aclshmemx_barrier_all_vec();
    int sum = 0;
    for (Steps steps; steps.Next();) {
        for (int again = 0; again < 20; ++again) sum += PEEK(b.window);  // error: memory-race
    }
    Global<int32_t>(b.output).SetValue(0, sum);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
