#include "cube/operand.h"

#include <algorithm>
#include <cstring>

namespace shmemtest::model {
namespace {

bool is_on(uint64_t mode) { return cube_register(CubeRegister::kModes) & mode; }

Shortening shortening_of(Element type) {
    if (type != Element::kFloat || !is_on(kHf32)) return {};
    return {chip().is_950() ? 13 : 12, is_on(kHf32TiesToZero)};
}

}  // namespace

MatrixOperand::MatrixOperand(CubeCall& call, const Product& product, Store store) : call_(call) {
    const AscendC::MmadParams& params = product.params;
    const bool is_left = store == Store::kL0A, is_scaled = product.kind == Product::kScaled;
    const bool is_sparse = !is_left && product.kind == Product::kSparse;
    const CubeOperand& given = is_left ? product.left : product.right;
    const uint32_t bits = operand_bits(given.type);
    rows_ = is_left ? params.m : params.n;
    depth_bytes_ = units_for(params.k * bits, is_sparse ? 16 : 8);
    is_vector_ = is_left && params.m == 1 && !params.disableGemv;

    const uint64_t down = units_for(rows_, kFractalRows), deep = units_for(depth_bytes_, kRowBytes);
    const bool depth_first = is_left && !chip().is_950();
    uint64_t pitch = depth_first ? deep : down;
    if (depth_first && bits == 32 && params.kDirectionAlign) pitch += pitch % 2;
    matrix_ = {nullptr, nullptr,     given.type, down,
               deep,    depth_first, pitch,      shortening_of(given.type)};
    if (bits == 8 && given.type != Element::kInt8 && !is_scaled && is_on(kFp8IsHifloat8))
        matrix_.type = Element::kHifloat8;
    runs_ = is_vector_ ? Runs{1, depth_bytes_, 0}
                       : Runs{depth_first ? down : deep,
                              (depth_first ? deep : down) * kFractalBytes, pitch * kFractalBytes}
                             .joined();
    // The scales of two fractals of fp8 lie together.
    runs_.address = call.locate(given.tensor, store, runs_.extent(),
                                is_scaled && bits == 8 ? 2 * kFractalBytes : kFractalBytes);
    matrix_.data = pointer_to(runs_.address);
    is_usable = runs_.address != 0;
    if (is_usable && is_scaled) {
        matrix_.scales = pointer_to(call.locate_scales(given.tensor, scale_bytes()));
        is_usable = matrix_.scales != nullptr;
    }
    if (is_usable && is_sparse)
        indices_ = pointer_to(call.locate_indices(given.tensor, runs_.bytes / kIndexAddressRatio));
}

uint64_t MatrixOperand::scale_bytes() const {
    const uint64_t depth = depth_bytes_ * 8 / operand_bits(matrix_.type);
    return matrix_.row_fractals * (depth / kScaleFractalDepth) * kScaleFractalBytes;
}

uint64_t MatrixOperand::row_of(uint64_t offset) const {
    if (is_vector_) return 0;
    const uint64_t fractal = offset / kFractalBytes;
    const uint64_t slow = fractal / matrix_.pitch, fast = fractal % matrix_.pitch;
    const uint64_t depth = (matrix_.depth_first ? fast : slow) * kRowBytes + offset % kRowBytes;
    const uint64_t row =
        (matrix_.depth_first ? slow : fast) * kFractalRows + offset / kRowBytes % kFractalRows;
    return depth < depth_bytes_ ? row : rows_;
}

std::vector<bool> MatrixOperand::read(Operation& operation) {
    std::vector<bool> spoilt(checking() ? rows_ : 0);
    uint64_t example = 0, example_bytes = 0;
    // No unit of `unit` bytes belongs to two rows.
    const auto spoil = [&](const uint8_t* base, uint64_t start, uint64_t length, uint64_t unit,
                           auto row_of) {
        for (const Hole& hole : call_.read_padded(operation, address_of(base) + start, length)) {
            const uint64_t first = start + hole.offset;
            for (uint64_t at = first; at < first + hole.bytes; at += unit - at % unit) {
                if (row_of(at) >= rows_) continue;
                spoilt[row_of(at)] = true;
                example = address_of(base) + first;
                example_bytes = hole.bytes;
            }
        }
    };
    for (uint64_t run = 0; run < runs_.count; ++run) {
        spoil(matrix_.data, run * runs_.pitch, runs_.bytes, kRowBytes,
              [&](uint64_t at) { return row_of(at); });
    }
    if (matrix_.scales) {
        const uint64_t panel_bytes = scale_bytes() / matrix_.row_fractals;
        spoil(matrix_.scales, 0, scale_bytes(), 2,
              [&](uint64_t at) { return at / panel_bytes * kFractalRows + at / 2 % kFractalRows; });
    }
    if (indices_) {
        spoil(indices_, 0, runs_.bytes / kIndexAddressRatio, kRowBytes / kIndexAddressRatio,
              [&](uint64_t at) { return row_of(at * kIndexAddressRatio); });
    }
    if (example == 0 || std::find(spoilt.begin(), spoilt.end(), false) != spoilt.end())
        return spoilt;
    call_.fail(rule::kUnwrittenOperand,
               format("%s multiplies by %s, which hold nothing that was loaded", call_.name,
                      call_.core().describe_local(example, example_bytes).c_str()),
               "check the sizes and strides from global memory on, and zero a tail of K with Fill");
    return {};
}

FractalMatrix MatrixOperand::matrix(int term) {
    return is_vector_ ? spread_vector() : indices_ ? spread_sparse(term) : matrix_;
}

FractalMatrix MatrixOperand::spread_vector() {
    spread_.assign(matrix_.depth_fractals * kFractalBytes, 0);
    for (uint64_t piece = 0; piece < matrix_.depth_fractals; ++piece)
        std::memcpy(&spread_[piece * kFractalBytes], matrix_.data + piece * kRowBytes, kRowBytes);
    FractalMatrix spread = matrix_;
    spread.data = spread_.data();
    return spread;
}

// Each pair of values stands for four along K. Two bits give the place of the first among the
// first three, and two the place of the second among the last three.
FractalMatrix MatrixOperand::spread_sparse(int term) {
    const uint64_t layer = matrix_.row_fractals * kFractalBytes;
    spread_.assign(2 * runs_.bytes, 0);
    for (uint64_t at = term; at < runs_.bytes; at += 2) {
        const uint64_t place = std::min(indices_[at / 4] >> at % 4 * 2 & 3, 2) + term;
        const uint64_t k = (at / layer * kRowBytes + at % kRowBytes) / 2 * 4 + place;
        spread_[k / kRowBytes * layer + at % layer / kRowBytes * kRowBytes + k % kRowBytes] =
            matrix_.data[at];
    }
    FractalMatrix spread = matrix_;
    spread.data = spread_.data();
    spread.depth_fractals = units_for(2 * depth_bytes_, kRowBytes);
    return spread;
}

}  // namespace shmemtest::model
