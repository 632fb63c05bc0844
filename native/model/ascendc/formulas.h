// What each vector operation computes, and for which types each chip has it.
#pragma once

#include "ascendc/queues.h"
#include "ascendc/vector.h"
#include "simulation/call.h"

namespace shmemtest::model {

constexpr uint64_t kRepeatBytes = 256;

bool is_one_of(Element element, std::initializer_list<Element> elements);
// Reports unless the chip has the call for this type.
void require_type(Call& call, Element element, bool has_it);

void check_types(Call& call, const Step& step);
// On dense arrays. A source that the step does not use may be null.
void evaluate(const Step& step, void* to, const void* left, const void* right, uint64_t count);

}  // namespace shmemtest::model
