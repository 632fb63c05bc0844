// The arithmetic of Mmad on fractals, with no thought of pipes or order.
#pragma once

#include "ascendc/cube.h"
#include "cube/fractal.h"

namespace shmemtest::model {

// A matrix whose rows run along K: A, or B transposed.
struct FractalMatrix {
    const uint8_t* data;
    const uint8_t* scales;  // Null if it has none.
    Factor type;
    uint64_t row_fractals;
    uint64_t depth_fractals;
    bool depth_first;  // Zz, in which neighbouring fractals follow K. Otherwise Nz or Zn.
};

inline uint64_t size_of(Factor type) { return type >= Factor::kE4M3 ? 1 : 2; }

// Sets or adds to every fractal of the Nz result, in fp32.
void multiply(float* result, const FractalMatrix& left, const FractalMatrix& right, uint64_t depth,
              bool accumulate);

}  // namespace shmemtest::model
