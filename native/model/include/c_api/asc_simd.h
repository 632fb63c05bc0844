// The C interface, as far as the tensor API and Blaze are built on it.
#pragma once

#include "ascendc/sizes.h"
#include "c_api/cube_compute/cube_compute.h"
#include "c_api/cube_datamove/cube_datamove.h"
#include "c_api/sync/sync.h"
#include "c_api/vector_datamove/vector_datamove.h"

MODEL_INLINE constexpr int64_t asc_get_vf_len() { return AscendC::GetVecLen(); }
