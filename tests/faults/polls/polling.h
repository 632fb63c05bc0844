// What the programs about polls share.
#pragma once

#include "harness.h"

__aicore__ inline void Drain() { PipeBarrier<PIPE_ALL>(); }

__aicore__ inline GM_ADDR AtPeer(GM_ADDR address) { return (GM_ADDR)aclshmem_ptr(address, Peer()); }

__aicore__ inline void Raise(GM_ADDR flag, int32_t value = 1) {
    aclshmemx_signal_op((__gm__ int32_t*)flag, value, ACLSHMEM_SIGNAL_SET, Peer());
}

// Macros, so that a finding names the line that uses them.
#define PEEK(flag) (FlushLine(Global(flag)), *(volatile __gm__ int32_t*)(flag))
#define LOAD(from, bytes) (DataCopy(Tile(), Global(from), bytes), Drain())
#define STORE(to, bytes) (DataCopy(Global(to), Tile(), bytes), Drain())
#define WORD(offset) Tile<int32_t>().GetValue((offset) / 4)
