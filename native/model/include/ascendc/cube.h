// The cube core's data path.
#pragma once

#include "ascendc/tensor.h"
