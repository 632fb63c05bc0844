// What the real compiler provides without any #include. Included before every user source.
#pragma once

#include "model/launch.h"
#include "model/types.h"

// These stand for themselves, so that they reach the rewrite step.
#define __global__ __global__
#define __aicore__ __aicore__
#define __gm__ __gm__
#define __ubuf__ __ubuf__
