// Targets that a call lays out by several strides.
#pragma once

#include <vector>

#include "simulation/call.h"

namespace shmemtest::model {

// One of the call's loops. `field` names the parameter that gives the pitch.
struct Stride {
    const char* field;
    uint64_t count;
    uint64_t pitch;
};

// Reports a call that would write a byte twice, since the chip writes its pieces in any order. The
// target must have passed its check of bounds.
void check_pieces_apart(Call& call, uint64_t piece_bytes, std::vector<Stride> strides);

}  // namespace shmemtest::model
