// Arithmetic and conversions on arrays of elements, with no thought of pipes or order.
#pragma once

#include <optional>

#include "ascendc/vector.h"

namespace shmemtest::model {

constexpr bool is_small(Element element) { return element >= Element::kFp8E4m3; }
constexpr bool is_4_bit(Element element) { return element >= Element::kFp4E2m1; }
constexpr bool is_integer(Element element) {
    return element == Element::kInt4 || (element >= Element::kInt8 && !is_small(element));
}

// Of a 4-bit type, the size of a pair.
uint32_t size_of(Element element);
const char* name_of(Element element);

// Exact for every element. Writing rounds a float to the nearest, and an integer towards zero.
long double read_number(Element element, const void* from);
void write_number(Element element, void* to, long double value);
// What is too large either becomes the largest number, or loses its high bits or becomes infinite.
void round_number(Element element, void* to, long double value, AscendC::RoundMode mode,
                  bool saturates);
long double round_to_integer(long double value, AscendC::RoundMode mode);

// The target may be a source, but may not overlap one in any other way.
void combine(Arithmetic operation, Element element, void* to, const void* left, const void* right,
             size_t count);
// Only half, bfloat16_t and float have infinite results, unless `saturates` says otherwise.
void convert(Element to_element, void* to, Element from_element, const void* from, size_t count,
             AscendC::RoundMode mode, std::optional<bool> saturates = {});

}  // namespace shmemtest::model
