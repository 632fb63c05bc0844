// The arithmetic of Fixpipe, with no thought of pipes or order.
#pragma once

#include "ascendc/fixpipe_params.h"

namespace shmemtest::model {

struct Quantisation {
    // Whether it makes such results of such sums. A mode for int8_t also makes uint8_t.
    bool fits(Element sum, Element result) const {
        return sum == from && (result == to || (to == Element::kInt8 && result == Element::kUint8));
    }
    bool has_factors() const { return with_scalar != with_table; }
    bool has_table(QuantMode_t mode) const { return has_factors() && mode == with_table; }

    const char* name;
    QuantMode_t with_scalar;
    QuantMode_t with_table;  // The same, for a mode that has no factor.
    Element from;
    Element to;
    bool is_on_910b;
};

// Null if the mode makes no such results.
const Quantisation* find_quantisation(QuantMode_t mode, Element sum, Element result);
// The first that makes them, or null.
const Quantisation* any_quantisation(Element sum, Element result);

// Turns a row of sums, which it overwrites, into results. There is a factor for each, or none.
void quantise(const Quantisation& how, void* results, void* sums, const uint64_t* factors,
              uint64_t count, bool has_relu);

}  // namespace shmemtest::model
