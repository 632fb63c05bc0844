// The CPU model's Ascend C.
#pragma once

#include "ascendc/copy.h"
#include "ascendc/core.h"
#include "ascendc/cube.h"
#include "ascendc/queue.h"
#include "ascendc/sync.h"
#include "ascendc/tensor.h"
#include "ascendc/vector.h"
