// Arithmetic and conversions on arrays of elements, with no thought of pipes or order.
#pragma once

#include "ascendc/vector.h"

namespace shmemtest::model {

uint32_t size_of(Element element);
const char* name_of(Element element);

// Exact for every element. Writing rounds a float to the nearest, and an integer towards zero.
long double read_number(Element element, const void* from);
void write_number(Element element, void* to, long double value);

// The target may be a source, but may not overlap one in any other way.
void combine(Arithmetic operation, Element element, void* to, const void* left, const void* right,
             size_t count);
void convert(Element to_element, void* to, Element from_element, const void* from, size_t count,
             AscendC::RoundMode mode);

}  // namespace shmemtest::model
