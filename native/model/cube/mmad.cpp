// Mmad and MmadMx, on the M pipe.
#include <algorithm>
#include <cstring>

#include "cube/cube_call.h"
#include "cube/product.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kMaxSide = 4095;
constexpr uint32_t kResultAlignment = 1024;
constexpr uint32_t kScaledAlignment = 1024;
// From this many result fractals, the chip orders an Mmad before the next by itself.
constexpr uint64_t kSelfOrderingFractals = 10;

class Operand {
public:
    Operand(CubeCall& call, CubeOperand given, Store store, uint64_t rows, uint64_t depth,
            bool scaled, bool is_vector)
        : call_(call),
          rows_(rows),
          depth_bytes_(depth * size_of(given.type)),
          is_vector_(is_vector) {
        matrix_ = {nullptr,
                   nullptr,
                   given.type,
                   units_for(rows, kFractalRows),
                   units_for(depth_bytes_, kRowBytes),
                   store == Store::kL0A && !chip().is_950()};
        matrix_.data = pointer_to(
            call.locate(given.tensor, store, bytes(), scaled ? kScaledAlignment : kFractalBytes));
        if (scaled && matrix_.data)
            matrix_.scales = pointer_to(call.locate_scales(given.tensor, scale_bytes()));
        is_usable = scaled ? matrix_.scales : matrix_.data;
    }

    // Returns which rows hold bytes that were never written. If all do, no result can be right.
    std::vector<bool> read(Operation& operation) {
        std::vector<bool> spoilt(checking() ? rows_ : 0);
        uint64_t example = 0, example_bytes = 0;
        const auto spoil = [&](const uint8_t* start, uint64_t length, uint64_t unit, auto row_of) {
            for (const Hole& hole : call_.read_padded(operation, address_of(start), length)) {
                for (uint64_t at = hole.offset / unit; at * unit < hole.offset + hole.bytes; ++at) {
                    if (row_of(at, std::max(hole.offset, at * unit) % unit) >= rows_) continue;
                    spoilt[row_of(at, 0)] = true;
                    example = address_of(start) + hole.offset;
                    example_bytes = hole.bytes;
                }
            }
        };
        spoil(matrix_.data, bytes(), kRowBytes, [&](uint64_t piece, uint64_t byte) {
            return depth_of(piece) + byte < depth_bytes_ ? row_of(piece) : rows_;
        });
        if (matrix_.scales) {
            spoil(matrix_.scales, scale_bytes(), 2, [&](uint64_t pair, uint64_t) {
                return pair / kFractalRows / (matrix_.depth_fractals / 2) * kFractalRows +
                       pair % kFractalRows;
            });
        }
        if (example == 0 || std::find(spoilt.begin(), spoilt.end(), false) != spoilt.end())
            return spoilt;
        call_.fail(
            rule::kUnwrittenOperand,
            format("%s multiplies by %s, which hold nothing that was loaded", call_.name,
                   call_.core().describe_local(example, example_bytes).c_str()),
            "check the sizes and strides from global memory on, and zero a tail of K with Fill");
        return {};
    }

    FractalMatrix matrix() {
        if (!is_vector_) return matrix_;
        spread_.assign(matrix_.depth_fractals * kFractalBytes, 0);
        for (uint64_t piece = 0; piece < matrix_.depth_fractals; ++piece)
            std::memcpy(&spread_[piece * kFractalBytes], matrix_.data + piece * kRowBytes,
                        kRowBytes);
        FractalMatrix spread = matrix_;
        spread.data = spread_.data();
        return spread;
    }

    bool is_usable;

private:
    uint64_t fractals() const { return matrix_.row_fractals * matrix_.depth_fractals; }
    uint64_t bytes() const { return is_vector_ ? depth_bytes_ : fractals() * kFractalBytes; }
    uint64_t scale_bytes() const { return fractals() / 2 * kScaleFractalBytes; }
    // Where a piece starts along K, in bytes. What lies past k takes no part in the product.
    uint64_t depth_of(uint64_t piece) const {
        const uint64_t fractal = piece / kFractalRows;
        return kRowBytes * (is_vector_            ? piece
                            : matrix_.depth_first ? fractal % matrix_.depth_fractals
                                                  : fractal / matrix_.row_fractals);
    }
    uint64_t row_of(uint64_t piece) const {
        const uint64_t fractal = piece / kFractalRows;
        const uint64_t row_fractal =
            matrix_.depth_first ? fractal / matrix_.depth_fractals : fractal % matrix_.row_fractals;
        return is_vector_ ? 0 : row_fractal * kFractalRows + piece % kFractalRows;
    }

    CubeCall& call_;
    const uint64_t rows_;
    const uint64_t depth_bytes_;
    const bool is_vector_;  // GEMV: one row, with no fractals.
    FractalMatrix matrix_;
    std::vector<uint8_t> spread_;
};

bool check_params(CubeCall& call, const AscendC::MmadParams& params, Factor type, bool scaled) {
    refuse_if(params.cmatrixSource && !params.cmatrixInitVal, "the bias table");
    const char* use_16_bits = "use Mmad on half or bfloat16_t";
    if ((scaled && !call.needs_950("MmadMx", use_16_bits)) ||
        (size_of(type) == 1 && !call.needs_950("fp8", use_16_bits)) ||
        (params.disableGemv && !call.needs_950("disableGemv", "raise an m of 1 to 16")))
        return false;
    if (scaled && params.k % kScaleFractalDepth != 0) {
        call.fail(rule::kMisaligned,
                  format("MmadMx has k = %u, which is not a multiple of 64", params.k),
                  "round k up, and zero the tail in L1 with Fill");
        return false;
    }
    return call.within("m", params.m, kMaxSide) && call.within("n", params.n, kMaxSide) &&
           call.within("k", params.k, kMaxSide);
}

// The parts of the result that come from spoilt rows of A and spoilt columns of B.
void add_spoilt(Holes& holes, const std::vector<bool>& rows, const std::vector<bool>& columns,
                const Runs& panels) {
    const auto add = [&](uint64_t offset, uint64_t bytes) {
        if (!holes.empty() && holes.back().offset + holes.back().bytes == offset) {
            holes.back().bytes += bytes;
        } else {
            holes.push_back({offset, bytes});
        }
    };
    for (uint64_t row = 0; row < rows.size(); ++row) {
        for (uint64_t panel = 0; rows[row] && panel < panels.count; ++panel)
            add(panel * panels.pitch + row * kResultRowBytes, kResultRowBytes);
    }
    for (uint64_t column = 0; column < columns.size(); ++column) {
        const uint64_t top =
            column / kFractalRows * panels.pitch + column % kFractalRows * sizeof(float);
        for (uint64_t at = 0; columns[column] && at < panels.bytes; at += kResultRowBytes)
            add(top + at, sizeof(float));
    }
}

}  // namespace

void mmad(const AscendC::TBuffAddr& tensor, CubeOperand left, CubeOperand right,
          const AscendC::MmadParams& params, bool scaled) {
    CubeCall call(scaled ? "MmadMx" : "Mmad");
    const uint64_t m = params.m, n = params.n, k = params.k;
    if (call.is_skipped() || m * n * k == 0 || !check_params(call, params, left.type, scaled))
        return;
    const bool is_gemv = m == 1 && !params.disableGemv;
    refuse_if(is_gemv && scaled, "MmadMx in GEMV mode; set disableGemv");
    Operand a(call, left, Store::kL0A, m, k, scaled, is_gemv);
    Operand b(call, right, Store::kL0B, n, k, scaled, false);
    const uint64_t panel_bytes = units_for(m, kFractalRows) * kFractalRows * kResultRowBytes;
    Runs result{units_for(n, kFractalRows), panel_bytes, panel_bytes};
    result.address = call.locate(tensor, Store::kL0C, result.extent(), kResultAlignment);
    if (result.address == 0) return;

    await_unit_flags(call, kCube, result, params.unitFlag);
    Operation operation(call, kCube);
    // The fault has been reported; later calls need not complain of this result too.
    if (!a.is_usable || !b.is_usable) return result.write(operation);
    const std::vector<bool> spoilt_rows = a.read(operation), spoilt_columns = b.read(operation);
    Holes holes;
    if (!params.cmatrixInitVal)
        holes = call.read_padded(operation, result.address, result.extent());
    if (!holes.empty() && holes.front().bytes == result.extent()) {
        call.fail(rule::kUnwrittenOperand,
                  format("%s adds to %s, which nothing has written", call.name,
                         call.core().describe_local(result.address, result.extent()).c_str()),
                  "set cmatrixInitVal for the first block of K");
        holes.clear();
    }
    result.write(operation);
    add_spoilt(holes, spoilt_rows, spoilt_columns, result);
    call.leave_unwritten(result.address, holes);
    multiply(pointer_to<float>(result.address), a.matrix(), b.matrix(), k, !params.cmatrixInitVal);
    hand_over_unit_flags(call, kCube, result, params.unitFlag);
    if (checking() && (m / kFractalRows) * (n / kFractalRows) >= kSelfOrderingFractals)
        call.clock().drain(kCube);
}

}  // namespace shmemtest::model
