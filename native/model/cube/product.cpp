#include "cube/product.h"

#include <cstring>
#include <vector>

namespace shmemtest::model {
namespace {

// The block of the result that is held in registers: rows, by panels of 16 columns.
#if defined(__AVX512F__)
constexpr int kWidth = 16, kRows = 8, kPanels = 2;
#elif defined(__AVX__)
constexpr int kWidth = 8, kRows = 4, kPanels = 1;
#elif defined(__aarch64__)
constexpr int kWidth = 4, kRows = 4, kPanels = 1;
#else
constexpr int kWidth = 4, kRows = 2, kPanels = 1;
#endif
constexpr int kVectors = kFractalRows / kWidth;
constexpr int kRowWords = kRowBytes / 4;

using Floats = float __attribute__((vector_size(4 * kWidth)));
using Words = int32_t __attribute__((vector_size(4 * kWidth)));
using UnalignedFloats = float __attribute__((vector_size(4 * kWidth), aligned(4)));

// One step along K of 16 rows. A panel is a run of these.
struct Step {
    Floats rows[kVectors];
};

template <int kExponentBits, int kFractionBits>
Floats decode(Words bits) {
    constexpr int kMagnitudeBits = kExponentBits + kFractionBits;
    if constexpr (kExponentBits == 8) {
        return (Floats)(bits << 16);
    } else {
        constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
        constexpr int kAllOnes = (1 << kMagnitudeBits) - 1;
        // e4m3 has no infinity, and one NaN.
        constexpr int kFirstNotFinite =
            kExponentBits == 4 ? kAllOnes : kAllOnes >> kFractionBits << kFractionBits;
        constexpr float kSmallest = 1.0f / (1 << (kBias - 1 + kFractionBits));
        const Words magnitude = bits & kAllOnes;
        const Words normal = (magnitude << (23 - kFractionBits)) + ((127 - kBias) << 23);
        const Words subnormal = (Words)(__builtin_convertvector(magnitude, Floats) * kSmallest);
        Words wide = magnitude < 1 << kFractionBits ? subnormal : normal;
        wide = magnitude >= kFirstNotFinite ? normal | 0x7f800000 : wide;
        return (Floats)(wide | bits >> kMagnitudeBits << 31);
    }
}

// e8m0: a power of two, or NaN.
Step decode_scales(const uint8_t* every_other) {
    int32_t bits[kFractalRows];
    for (uint64_t row = 0; row < kFractalRows; ++row) {
        const int32_t exponent = every_other[2 * row];
        bits[row] = exponent << 23 | (exponent == 0 || exponent == 255) << 22;
    }
    Step scales;
    std::memcpy(&scales, bits, sizeof scales);
    return scales;
}

template <int kExponentBits, int kFractionBits>
void unpack_fractal(Step* steps, const uint8_t* fractal, const uint8_t* scale_bytes) {
    constexpr int kBits = 1 + kExponentBits + kFractionBits;
    constexpr int kPerWord = 32 / kBits;
    int32_t by_row[kFractalRows][kRowWords];
    int32_t by_word[kRowWords][kFractalRows];
    std::memcpy(by_row, fractal, kFractalBytes);
    for (uint64_t row = 0; row < kFractalRows; ++row) {
        for (int word = 0; word < kRowWords; ++word) by_word[word][row] = by_row[row][word];
    }
    const Step scales = scale_bytes ? decode_scales(scale_bytes) : Step{};
    for (int word = 0; word < kRowWords; ++word) {
        for (int vector = 0; vector < kVectors; ++vector) {
            Words packed;
            std::memcpy(&packed, &by_word[word][vector * kWidth], sizeof packed);
            for (int part = 0; part < kPerWord; ++part) {
                const Floats value = decode<kExponentBits, kFractionBits>(packed >> (part * kBits));
                steps[word * kPerWord + part].rows[vector] =
                    scale_bytes ? value * scales.rows[vector] : value;
            }
        }
    }
}

// Returns the steps in each panel.
uint64_t unpack(std::vector<Step>& panels, const FractalMatrix& matrix) {
    // In the order of Factor.
    static constexpr decltype(&unpack_fractal<5, 10>) kUnpackers[] = {
        unpack_fractal<5, 10>, unpack_fractal<8, 7>, unpack_fractal<4, 3>, unpack_fractal<5, 2>};
    const uint64_t rows = matrix.row_fractals, depth = matrix.depth_fractals;
    const uint64_t per_fractal = kRowBytes / size_of(matrix.type);
    if (panels.size() < rows * depth * per_fractal) panels.resize(rows * depth * per_fractal);
    for (uint64_t row = 0; row < rows; ++row) {
        for (uint64_t k = 0; k < depth; ++k) {
            const uint64_t along_k = row * depth + k;
            const uint64_t fractal = matrix.depth_first ? along_k : k * rows + row;
            kUnpackers[static_cast<int>(matrix.type)](
                &panels[along_k * per_fractal], matrix.data + fractal * kFractalBytes,
                matrix.scales ? matrix.scales + along_k / 2 * kScaleFractalBytes + k % 2 : nullptr);
        }
    }
    return depth * per_fractal;
}

struct Pass {
    uint64_t depth;
    uint64_t panel_steps;
    uint64_t result_panel_floats;
    bool accumulate;
};

template <int kCount>
void multiply_block(float* result, const float* left, const Step* right, const Pass& pass) {
    constexpr int kColumns = kCount * kVectors;
    const auto held = [&](int row, int column) {
        return reinterpret_cast<UnalignedFloats*>(result +
                                                  column / kVectors * pass.result_panel_floats +
                                                  row * kFractalRows + column % kVectors * kWidth);
    };
    Floats sums[kRows][kColumns] = {};
#pragma GCC unroll 2
    for (uint64_t k = 0; k < pass.depth; ++k) {
#pragma GCC unroll 16
        for (int cell = 0; cell < kRows * kColumns; ++cell) {
            const int row = cell / kColumns, column = cell % kColumns;
            sums[row][column] +=
                left[k * kFractalRows + row] *
                right[column / kVectors * pass.panel_steps + k].rows[column % kVectors];
        }
    }
#pragma GCC unroll 16
    for (int cell = 0; cell < kRows * kColumns; ++cell) {
        const int row = cell / kColumns, column = cell % kColumns;
        if (pass.accumulate) sums[row][column] += *held(row, column);
        *held(row, column) = sums[row][column];
    }
}

}  // namespace

void multiply(float* result, const FractalMatrix& left, const FractalMatrix& right, uint64_t depth,
              bool accumulate) {
    // Cores take turns on one thread. Never destroyed, since that outlives static destructors.
    static auto& left_panels = *new std::vector<Step>;
    static auto& right_panels = *new std::vector<Step>;
    const uint64_t rows = left.row_fractals * kFractalRows;
    const Pass pass{depth, unpack(left_panels, left), rows * kFractalRows, accumulate};
    unpack(right_panels, right);
    for (uint64_t panel = 0; panel < right.row_fractals; panel += kPanels) {
        const auto block =
            panel + kPanels <= right.row_fractals ? multiply_block<kPanels> : multiply_block<1>;
        for (uint64_t row = 0; row < rows; row += kRows) {
            const Step& first = left_panels[row / kFractalRows * pass.panel_steps];
            block(result + panel * pass.result_panel_floats + row * kFractalRows,
                  reinterpret_cast<const float*>(&first) + row % kFractalRows,
                  &right_panels[panel * pass.panel_steps], pass);
        }
    }
}

}  // namespace shmemtest::model
