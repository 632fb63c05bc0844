// What a move out of L0C may ask for, and where each block of its result goes.
#pragma once

#include "cube/cube_call.h"
#include "cube/quantise.h"

namespace shmemtest::model {

inline bool is_to(const ResultMove& move, Store store) {
    return !move.to.is_global && store_of(move.to.tensor) == store;
}

// Reports what is wrong, and then returns null.
const Quantisation* check_move(CubeCall& call, const ResultMove& move);

// A block of the result, and the runs that it fills in one core's memory, or in global memory.
struct ResultPart {
    uint64_t row, rows, column, columns;
    Runs to;
    int target;
};

// The addresses are offsets from the start of one matrix's target.
std::vector<ResultPart> parts_of(const ResultMove& move);

}  // namespace shmemtest::model
