// The registers of a core that change what its arithmetic gives.
#pragma once

#include "ascendc/formula.h"

namespace shmemtest::model {

// Whether a result that is too large becomes the largest number of its type.
bool saturates(const Step& step);

uint64_t scale_register();
// The scale of a conversion from int32_t to half.
float scale_of_halves();

}  // namespace shmemtest::model
