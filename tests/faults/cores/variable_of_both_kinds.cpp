// A cube core and a vector core share a global variable too.
#include "harness.h"

struct Plan {
    const char* name;
    int32_t rows;
    int64_t tiles;
};
static Plan plan = {"plan", 1, 2};

__global__ __aicore__ __mix__(1, 1) void mixed(bool writes, bool reads, bool fixed) {
    if ASCEND_IS_AIC {
        if (writes && !fixed) printf("only the cube cores have this text\n");
        if (writes) plan.tiles = 7;  // error: memory-race
    } else if (reads) {
        const int64_t tiles = plan.tiles;  // error: memory-race
        if (fixed) assert(tiles == 7 && plan.rows == 1);
    }
}

void Run(Rank& rank) {
    const bool fixed = rank.buffers.fixed;
    mixed<<<1, nullptr, rank.stream>>>(true, !fixed, fixed);
    if (fixed) mixed<<<1, nullptr, rank.stream>>>(false, true, fixed);
}
