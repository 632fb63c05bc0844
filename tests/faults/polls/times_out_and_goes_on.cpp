// A test in a loop that ends after ten seconds, whatever the answer.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    LOAD(b.input, 1024);
    STORE(AtPeer(b.window + 1024), 1024);  // error: memory-race
    RAISE(b.window, 1);
    const int64_t deadline = GetSystemCycle() + 10'000'000'000;
    while (!aclshmem_int32_test((__gm__ int32_t*)b.window, ACLSHMEM_CMP_EQ, 1)) {  // error: memory-race
        if (GetSystemCycle() < deadline) continue;
        if (b.fixed) Trap();
        break;
    }
    LOAD(b.window + 1024, 1024);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
