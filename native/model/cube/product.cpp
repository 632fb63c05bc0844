#include "cube/product.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "ascendc/numbers.h"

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
struct Layer {
    Floats rows[kVectors];
};

// Each decoder takes an element in the low bits of each word, and ignores the rest.
template <int kExponentBits, int kFractionBits>
Floats decode(Words bits) {
    constexpr int kMagnitudeBits = kExponentBits + kFractionBits;
    if constexpr (kExponentBits == 8) {
        return (Floats)(bits << 16);
    } else {
        constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
        constexpr int kAllOnes = (1 << kMagnitudeBits) - 1;
        // e4m3 has no infinity, and one NaN. e2m1 has neither.
        constexpr int kFirstNotFinite = kExponentBits == 5
                                            ? kAllOnes >> kFractionBits << kFractionBits
                                            : kAllOnes + (kExponentBits == 2);
        constexpr float kSmallest = 1.0f / (1 << (kBias - 1 + kFractionBits));
        const Words magnitude = bits & kAllOnes;
        const Words normal = (magnitude << (23 - kFractionBits)) + ((127 - kBias) << 23);
        const Words subnormal = (Words)(__builtin_convertvector(magnitude, Floats) * kSmallest);
        Words wide = magnitude < 1 << kFractionBits ? subnormal : normal;
        wide = magnitude >= kFirstNotFinite ? normal | 0x7f800000 : wide;
        return (Floats)(wide | bits >> kMagnitudeBits << 31);
    }
}

Floats decode_float(Words bits) { return (Floats)bits; }

template <int kBits>
Floats decode_integer(Words bits) {
    return __builtin_convertvector(bits << (32 - kBits) >> (32 - kBits), Floats);
}

Floats decode_e1m2(Words bits) {
    return (Floats)((Words)(__builtin_convertvector(bits & 7, Floats) / 4) | bits >> 3 << 31);
}

Floats decode_hifloat8(Words bits) {
    static const auto kValues = [] {
        std::array<float, 256> values;
        for (int code = 0; code < 256; ++code) {
            const uint8_t byte = code;
            values[code] = read_number(Element::kHifloat8, &byte);
        }
        return values;
    }();
    Floats values;
    for (int lane = 0; lane < kWidth; ++lane) values[lane] = kValues[bits[lane] & 255];
    return values;
}

// e8m0: a power of two, or NaN.
Layer decode_scales(const uint8_t* every_other) {
    int32_t bits[kFractalRows];
    for (uint64_t row = 0; row < kFractalRows; ++row) {
        const int32_t exponent = every_other[2 * row];
        bits[row] = exponent << 23 | (exponent == 0 || exponent == 255) << 22;
    }
    Layer scales;
    std::memcpy(&scales, bits, sizeof scales);
    return scales;
}

template <int kBits, Floats (*kDecode)(Words)>
void unpack_fractal(Layer* layers, const uint8_t* fractal) {
    constexpr int kPerWord = 32 / kBits;
    int32_t by_row[kFractalRows][kRowWords];
    int32_t by_word[kRowWords][kFractalRows];
    std::memcpy(by_row, fractal, kFractalBytes);
    for (uint64_t row = 0; row < kFractalRows; ++row) {
        for (int word = 0; word < kRowWords; ++word) by_word[word][row] = by_row[row][word];
    }
    for (int word = 0; word < kRowWords; ++word) {
        for (int vector = 0; vector < kVectors; ++vector) {
            Words packed;
            std::memcpy(&packed, &by_word[word][vector * kWidth], sizeof packed);
            for (int part = 0; part < kPerWord; ++part)
                layers[word * kPerWord + part].rows[vector] = kDecode(packed >> (part * kBits));
        }
    }
}

struct Format {
    Element type;
    uint32_t bits;
    void (*unpack)(Layer*, const uint8_t*);
};

template <int kBits, Floats (*kDecode)(Words)>
constexpr Format format_of(Element type) {
    return {type, kBits, unpack_fractal<kBits, kDecode>};
}

constexpr Format kFormats[] = {
    format_of<32, decode_float>(Element::kFloat),
    format_of<16, decode<5, 10>>(Element::kHalf),
    format_of<16, decode<8, 7>>(Element::kBfloat16),
    format_of<8, decode<4, 3>>(Element::kFp8E4m3),
    format_of<8, decode<5, 2>>(Element::kFp8E5m2),
    format_of<8, decode_hifloat8>(Element::kHifloat8),
    format_of<8, decode_integer<8>>(Element::kInt8),
    format_of<4, decode<2, 1>>(Element::kFp4E2m1),
    format_of<4, decode_e1m2>(Element::kFp4E1m2),
    format_of<4, decode_integer<4>>(Element::kInt4),
};

const Format* find_format(Element type) {
    for (const Format& format : kFormats) {
        if (format.type == type) return &format;
    }
    return nullptr;
}

void apply_scales(Layer* layers, uint64_t count, const uint8_t* scales) {
    constexpr uint64_t kGroup = kScaleFractalDepth / 2;
    for (uint64_t group = 0; group < count / kGroup; ++group) {
        const Layer factors = decode_scales(scales + group / 2 * kScaleFractalBytes + group % 2);
        for (Layer* layer = layers + group * kGroup; layer < layers + (group + 1) * kGroup;
             ++layer) {
            for (int vector = 0; vector < kVectors; ++vector)
                layer->rows[vector] *= factors.rows[vector];
        }
    }
}

void shorten(Layer* layers, uint64_t count, Shortening how) {
    const int32_t unit = 1 << how.dropped_bits;
    for (uint64_t at = 0; at < count; ++at) {
        for (Floats& values : layers[at].rows) {
            const Words bits = (Words)values;
            const Words odd = bits >> how.dropped_bits & (how.ties_to_zero ? 0 : 1);
            const Words rounded = (bits + (unit / 2 - 1) + odd) & -unit;
            values = (Floats)((bits & 0x7f800000) == 0x7f800000 ? bits : rounded);
        }
    }
}

// Returns the layers in each panel.
uint64_t unpack(std::vector<Layer>& panels, const FractalMatrix& matrix) {
    const Format& format = *find_format(matrix.type);
    const uint64_t width = fractal_width(format.bits), layers = matrix.depth_fractals * width;
    if (panels.size() < matrix.row_fractals * layers) panels.resize(matrix.row_fractals * layers);
    for (uint64_t row = 0; row < matrix.row_fractals; ++row) {
        Layer* panel = &panels[row * layers];
        for (uint64_t k = 0; k < matrix.depth_fractals; ++k)
            format.unpack(panel + k * width,
                          matrix.data + matrix.fractal_at(row, k) * kFractalBytes);
        if (matrix.scales)
            apply_scales(panel, layers,
                         matrix.scales + row * layers / kScaleFractalDepth * kScaleFractalBytes);
        if (matrix.shortening.dropped_bits) shorten(panel, layers, matrix.shortening);
    }
    return layers;
}

struct Pass {
    uint64_t depth;
    uint64_t panel_layers;
    uint64_t result_panel_floats;
    bool accumulate;
};

template <int kCount>
void multiply_block(float* result, const float* left, const Layer* right, const Pass& pass) {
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
                right[column / kVectors * pass.panel_layers + k].rows[column % kVectors];
        }
    }
#pragma GCC unroll 16
    for (int cell = 0; cell < kRows * kColumns; ++cell) {
        const int row = cell / kColumns, column = cell % kColumns;
        if (pass.accumulate) sums[row][column] += *held(row, column);
        *held(row, column) = sums[row][column];
    }
}

void multiply_panels(float* result, const Layer* left, const Layer* right, uint64_t panels,
                     const Pass& pass) {
    const uint64_t rows = pass.result_panel_floats / kFractalRows;
    for (uint64_t panel = 0; panel < panels; panel += kPanels) {
        const auto block = panel + kPanels <= panels ? multiply_block<kPanels> : multiply_block<1>;
        for (uint64_t row = 0; row < rows; row += kRows) {
            const Layer& first = left[row / kFractalRows * pass.panel_layers];
            block(result + panel * pass.result_panel_floats + row * kFractalRows,
                  reinterpret_cast<const float*>(&first) + row % kFractalRows,
                  right + panel * pass.panel_layers, pass);
        }
    }
}

// A float holds the sum of 1,024 products of int8_t exactly.
void multiply_integers(int32_t* result, const Layer* left, const Layer* right, uint64_t panels,
                       const Pass& whole) {
    constexpr uint64_t kExactDepth = 1024;
    std::vector<float> sums(panels * whole.result_panel_floats);
    if (!whole.accumulate) std::fill_n(result, sums.size(), 0);
    for (uint64_t k = 0; k < whole.depth; k += kExactDepth) {
        multiply_panels(sums.data(), left + k, right + k, panels,
                        {std::min(kExactDepth, whole.depth - k), whole.panel_layers,
                         whole.result_panel_floats, false});
        for (uint64_t at = 0; at < sums.size(); ++at) {
            result[at] = std::clamp<int64_t>(int64_t{result[at]} + static_cast<int32_t>(sums[at]),
                                             INT32_MIN, INT32_MAX);
        }
    }
}

}  // namespace

uint32_t operand_bits(Element type) {
    const Format* format = find_format(type);
    return format ? format->bits : 0;
}

void multiply(void* result, const FractalMatrix& left, const FractalMatrix& right, uint64_t depth,
              bool accumulate) {
    // Cores take turns on one thread. Never destroyed, since that outlives static destructors.
    static auto& left_panels = *new std::vector<Layer>;
    static auto& right_panels = *new std::vector<Layer>;
    const uint64_t rows = left.row_fractals * kFractalRows;
    const Pass pass{depth, unpack(left_panels, left), rows * kFractalRows, accumulate};
    unpack(right_panels, right);
    if (left.type == Element::kInt8 || left.type == Element::kInt4) {
        multiply_integers(static_cast<int32_t*>(result), left_panels.data(), right_panels.data(),
                          right.row_fractals, pass);
    } else {
        multiply_panels(static_cast<float*>(result), left_panels.data(), right_panels.data(),
                        right.row_fractals, pass);
    }
}

}  // namespace shmemtest::model
