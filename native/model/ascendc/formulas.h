// What each vector operation computes, and for which types each chip has it.
#pragma once

#include "ascendc/unit_call.h"
#include "ascendc/vector.h"

namespace shmemtest::model {

constexpr uint64_t kBlockBytes = 32;
constexpr uint64_t kRepeatBytes = 256;

// Bytes in a lane of the result and of a source. With a 4-bit type, a lane has two elements.
struct Widths {
    uint32_t target;
    uint32_t source;
    uint32_t group;
};
Widths widths_of(const Step& step);

bool is_one_of(Element element, std::initializer_list<Element> elements);
// Each of these reports what the chip lacks, and returns whether it has it.
bool require_type(Call& call, Element element, bool has_it);
bool require_950(UnitCall& call);
bool check_form(UnitCall& call, const Step& step);
bool check_step(UnitCall& call, const Step& step);

// Whether the old value of the result is a source too.
bool accumulates(Formula formula);
// On dense arrays of lanes. A source that the step does not use may be null.
void evaluate(const Step& step, void* to, const void* left, const void* right, uint64_t lanes);
bool holds(AscendC::CMPMODE mode, long double left, long double right);

}  // namespace shmemtest::model
