#include "ascendc/folds.h"

#include <cmath>

#include "ascendc/numbers.h"

namespace shmemtest::model {

using AscendC::ReduceType;

std::optional<Term> fold(ReduceType type, Element element, const TermRow& row, size_t begin,
                         size_t length) {
    if (begin >= row.size()) return std::nullopt;
    if (length == 1) return row[begin];
    const auto left = fold(type, element, row, begin, length / 2);
    const auto right = fold(type, element, row, begin + length / 2, length / 2);
    if (!left || !right) return left ? left : right;
    if (type == ReduceType::SUM) {
        uint64_t rounded;
        round_number(element, &rounded, left->value + right->value, {}, false);
        return Term{read_number(element, &rounded), 0};
    }
    const bool better =
        type == ReduceType::MAX ? right->value > left->value : right->value < left->value;
    return better || (std::isnan(right->value) && !std::isnan(left->value)) ? right : left;
}

Term neutral_term(ReduceType type) {
    return {type == ReduceType::SUM ? 0 : type == ReduceType::MAX ? -INFINITY : INFINITY, 0};
}

}  // namespace shmemtest::model
