// A mutex orders only the pipes that take the same one, and each must give it back.
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const MutexID own = AllocMutexID(), other = AllocMutexID(), taken = b.fixed ? own : other;
    Mutex::Lock<PIPE_MTE2>(own);
    DataCopy(Tile(), Global(b.input), 1024);  // error: pipe-race
    Mutex::Unlock<PIPE_MTE2>(own);
    Mutex::Lock<PIPE_MTE3>(taken);
    DataCopy(Global(b.output), Tile(), 1024);  // error: pipe-race
    Mutex::Unlock<PIPE_MTE3>(own);             // error: mutex-misuse
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
