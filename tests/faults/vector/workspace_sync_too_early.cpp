// Core 0 passes a block to core 1 by each kind of flag in a workspace, but signals before it writes.
// options: --ranks 1
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const auto flags = Global<int32_t>(b.window), data = Global<int32_t>(b.output);
    const auto ub = Tile<int32_t>(), tile = Tile<int32_t>(4096);
    GroupBarrier<PipeMode::MTE3_MODE> barrier(b.window + 4096, 1, 1);
    const bool sends = GetBlockIdx() == 0;
    Duplicate(tile, 7, 8);
    for (int kind = 0; kind < 4; ++kind) {
        const auto meet = [&] {
            if (kind == 0) sends ? IBSet(flags, ub, 0, 0) : IBWait(flags, ub, 0, 0);
            if (kind == 1) SyncAll(flags[64], ub);
            if (kind == 2) WaitPreBlock(flags[128], ub), NotifyNextBlock(flags[128], ub);
            if (kind == 3) sends ? barrier.Arrive(0) : barrier.Wait(0);
        };
        PipeBarrier<PIPE_ALL>();
        if (!sends || !b.fixed) meet();
        if (sends) DataCopy(data[kind * 128], tile, 8);   // error: memory-race
        if (!sends) DataCopy(tile, data[kind * 128], 8);  // error: memory-race
        if (sends && b.fixed) meet();
    }
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
