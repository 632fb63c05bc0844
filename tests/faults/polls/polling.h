// What the programs about polls share.
#pragma once

#include "harness.h"

__aicore__ inline void Drain() { PipeBarrier<PIPE_ALL>(); }

__aicore__ inline GM_ADDR AtPeer(GM_ADDR address) { return (GM_ADDR)aclshmem_ptr(address, Peer()); }

// Macros, so that a finding names the line that uses them.
#define RAISE(flag, value) aclshmemx_signal_op((__gm__ int32_t*)(flag), value, ACLSHMEM_SIGNAL_SET, Peer())
#define PEEK(flag) (FlushLine(Global(flag)), *(volatile __gm__ int32_t*)(flag))
#define LOAD(from, bytes) (DataCopy(Tile(), Global(from), bytes), Drain())
#define STORE(to, bytes) (DataCopy(Global(to), Tile(), bytes), Drain())
#define WORD(offset) Tile<int32_t>().GetValue((offset) / 4)
