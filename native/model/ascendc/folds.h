// The order in which the vector unit reduces a row of numbers.
#pragma once

#include <optional>
#include <vector>

#include "ascendc/formula.h"

namespace shmemtest::model {

struct Term {
    long double value;
    uint64_t index;
};
// An element that the mask leaves out has no value.
using TermRow = std::vector<std::optional<Term>>;

// Folds neighbours in pairs, rounding each sum. Of equals, the first wins. The length is a power of
// two, and may reach past the row.
std::optional<Term> fold(AscendC::ReduceType type, Element element, const TermRow& row,
                         size_t begin, size_t length);
// What a fold of nothing gives.
Term neutral_term(AscendC::ReduceType type);

}  // namespace shmemtest::model
