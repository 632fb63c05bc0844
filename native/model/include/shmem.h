// The CPU model's SHMEM.
#pragma once

#include "aclshmem/atomic.h"
#include "aclshmem/host.h"
#include "aclshmem/legacy.h"
#include "aclshmem/library.h"
#include "aclshmem/mte.h"
#include "aclshmem/other_engines.h"
#include "aclshmem/private.h"
#include "aclshmem/rma.h"
#include "aclshmem/signal.h"
#include "aclshmem/udma.h"
#include "kernel_operator.h"

#define ACLSHMEM_GLOBAL __global__ __aicore__
#define ACLSHMEM_GLOBAL_VECTOR [[bisheng::core_ratio(0, 1)]] __global__ __aicore__
#define ACLSHMEM_DEVICE __attribute__((always_inline)) __aicore__ __inline__

// The library's own helpers, which its examples teach kernels to use.
MODEL_INLINE void dcci_cacheline(__gm__ uint8_t* addr) {
    shmemtest::model::flush_cache_line((void*)addr);
}
MODEL_INLINE void dcci_entire_cache() { shmemtest::model::flush_whole_cache(); }

// Like the original, this takes in the line of the first byte after the range.
MODEL_INLINE void dcci_cachelines(__gm__ uint8_t* addr, uint64_t length) {
    const uint64_t first = reinterpret_cast<uint64_t>(addr);
    for (uint64_t line = first / 64; line <= (first + length) / 64; ++line)
        dcci_cacheline(reinterpret_cast<__gm__ uint8_t*>(line * 64));
}
