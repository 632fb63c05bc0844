// The data is fetched before the look at the flag that lets the loop end.
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    LOAD(b.input, 256);
    STORE(AtPeer(b.window), 256);  // error: memory-race
    RAISE(b.window + 1024, 1);
    do LOAD(b.window, 256);  // error: memory-race
    while (!aclshmem_int32_test((__gm__ int32_t*)(b.window + 1024), ACLSHMEM_CMP_EQ, 1));
    if (b.fixed) LOAD(b.window, 256);
    STORE(b.output, 256);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
