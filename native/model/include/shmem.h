// The CPU model's SHMEM.
#pragma once

#include "aclshmem/host.h"
#include "aclshmem/mte.h"
#include "aclshmem/signal.h"
#include "aclshmem/udma.h"
#include "kernel_operator.h"

#define ACLSHMEM_GLOBAL __global__ __aicore__
#define ACLSHMEM_GLOBAL_VECTOR [[bisheng::core_ratio(0, 1)]] __global__ __aicore__
#define ACLSHMEM_DEVICE __attribute__((always_inline)) __aicore__ __inline__
