// The arithmetic of Mmad on fractals, with no thought of pipes or order.
#pragma once

#include "cube/fractal.h"
#include "model/types.h"

namespace shmemtest::model {

// How the fraction of a float operand is cut short in HF32 mode.
struct Shortening {
    int dropped_bits = 0;
    bool ties_to_zero = false;
};

// A matrix whose rows run along K: A, or B transposed.
struct FractalMatrix {
    uint64_t fractal_at(uint64_t row, uint64_t k) const {
        return depth_first ? row * pitch + k : k * pitch + row;
    }

    const uint8_t* data;
    const uint8_t* scales;  // Null if it has none.
    Element type;
    uint64_t row_fractals;
    uint64_t depth_fractals;
    bool depth_first;  // Zz, in which neighbouring fractals follow K. Otherwise Nz or Zn.
    uint64_t pitch;    // In fractals, between neighbours in the other direction.
    Shortening shortening = {};
};

// The width of an operand's elements, or 0 for a type that Mmad never takes.
uint32_t operand_bits(Element type);

// Sets or adds to every fractal of the Nz result: in int32 for integers, and otherwise in fp32.
void multiply(void* result, const FractalMatrix& left, const FractalMatrix& right, uint64_t depth,
              bool accumulate);

}  // namespace shmemtest::model
