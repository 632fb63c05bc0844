// A loop with a barrier in it is a wait if the flag ends it, and not if a count does.
// options: --ranks 1
#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    const bool writes = GetBlockIdx() == 0;
    GM_ADDR data = b.window + 1024;
    GM_ADDR stop = b.window + 2048;
    LOAD(b.input, 256);
    int sum = 0;
    for (int round = 0;; ++round) {
        SyncAll();
        if (writes && round == 2) {
            STORE(data, 256);
            RAISE(b.window, 1);  // error: memory-race
        }
        if (writes) {
            // The reader leaves in round 2 or 3, and says which.
            SyncAll();
            if (PEEK(stop) == round + 1) return;
            continue;
        }
        const int flag = PEEK(b.window);  // error: memory-race
        sum += flag;
        if (b.fixed ? flag == 1 : round == 3) {
            if (b.fixed) LOAD(data, 256);
            RAISE(stop, round + 1);
            SyncAll();
            return Global<int32_t>(b.output).SetValue(0, sum);
        }
        SyncAll();
    }
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
