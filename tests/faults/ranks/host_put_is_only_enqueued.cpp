// On a host, even the blocking put returns before anything has moved.
#include "harness.h"

void Run(Rank& rank) {
    const Buffers& b = rank.buffers;
    aclshmem_putmem(b.window, b.input, 1024, 1 - rank.me);  // error: source-race
    if (b.fixed) aclshmem_barrier_all();
    aclrtMemset(b.input, 1024, 0, 1024);  // error: source-race
    aclshmem_barrier_all();
}
