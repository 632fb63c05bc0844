// The unit of the cube core's memories: 16 rows of 32 bytes, or in L0C of 16 floats.
#pragma once

#include <cstdint>

namespace shmemtest::model {

constexpr uint64_t kFractalRows = 16;
constexpr uint64_t kRowBytes = 32;
constexpr uint64_t kFractalBytes = kFractalRows * kRowBytes;
constexpr uint64_t kResultRowBytes = kFractalRows * sizeof(float);
// Two scales for each of 16 rows, which cover 64 elements along K.
constexpr uint64_t kScaleFractalBytes = 2 * kFractalRows;
constexpr uint64_t kScaleFractalDepth = 64;

constexpr uint64_t units_for(uint64_t count, uint64_t unit) { return (count + unit - 1) / unit; }
constexpr uint64_t fractal_width(uint64_t element_bits) { return kRowBytes * 8 / element_bits; }

}  // namespace shmemtest::model
