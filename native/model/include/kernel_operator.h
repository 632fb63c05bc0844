// The CPU model's Ascend C.
#pragma once

#include "ascendc/allocator.h"
#include "ascendc/atomic.h"
#include "ascendc/cache.h"
#include "ascendc/copy.h"
#include "ascendc/core.h"
#include "ascendc/cube.h"
#include "ascendc/intrinsics.h"
#include "ascendc/queue.h"
#include "ascendc/reduce.h"
#include "ascendc/sync.h"
#include "ascendc/tensor.h"
#include "ascendc/vector.h"
