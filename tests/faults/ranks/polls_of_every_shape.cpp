// Polls are known by what they do, not by how they are written. One look is not a poll.
// One seed in four follows the last wait for two million tries, which takes seconds.
// options: --schedules 4
#include "harness.h"

constexpr int kFlags = 4;

__aicore__ inline int32_t Peek(GM_ADDR flag) {
    FlushLine(Global(flag));
    return *(volatile __gm__ int32_t*)flag;
}

__aicore__ inline int CountByCopy(GM_ADDR flags) {
    DataCopy(Tile<int32_t>(), Global<int32_t>(flags), kFlags * 16);
    Order<HardEvent::MTE2_S>();
    int set = 0;
    for (int index = 0; index < kFlags; ++index) set += Tile<int32_t>().GetValue(index * 16);
    Order<HardEvent::S_MTE2>();
    return set;
}

VECTOR_KERNEL kernel(Buffers b) {
    const auto row = [&](int number) { return b.window + number * kFlags * 64; };
    for (int index = 0; index < 5 * kFlags; ++index) {
        auto* flag = (__gm__ int32_t*)(b.window + index * 64);
        aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_SET, Peer());  // error: memory-race
    }
    for (int32_t seen = Peek(row(0)); seen != 1; seen = Peek(row(0))) {
    }
    for (int tries = 0; tries < 2000 && Peek(row(1)) != 1;) ++tries;
    for (int set = 0; set < kFlags;) {
        set = 0;
        for (int index = 0; index < kFlags; ++index) set += Peek(row(2) + index * 64);
    }
    for (int tries = 0; CountByCopy(row(3)) < kFlags;) ++tries;
    if (!b.fixed) DataCopy(Tile(), Global(row(4)), 32);  // error: memory-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
