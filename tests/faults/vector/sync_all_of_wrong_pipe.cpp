// With a SyncAllConfig, SyncAll holds up only the pipe that it names.
// options: --ranks 1 --schedules 2
#include "harness.h"

inline constexpr SyncAllConfig kStores = {PIPE_MTE3, PIPE_MTE3}, kLoads = {PIPE_MTE3, PIPE_MTE2};

VECTOR_KERNEL kernel(Buffers b) {
    Duplicate(Tile<float>(), 1.0f, 128);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global(b.output + 512 * GetBlockIdx()), Tile(), 512);  // error: memory-race
    b.fixed ? SyncAll<true, kLoads>() : SyncAll<true, kStores>();
    DataCopy(Tile(512), Global(b.output + 512 * (1 - GetBlockIdx())), 512);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
