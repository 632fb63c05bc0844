// The number formats of 8 and 4 bits. A 4-bit code lies in the low bits of its byte.
#pragma once

#include "ascendc/vector.h"

namespace shmemtest::model {

float small_value(Element element, uint8_t code);
uint8_t small_code(Element element, long double value, AscendC::RoundMode mode, bool saturates);

}  // namespace shmemtest::model
