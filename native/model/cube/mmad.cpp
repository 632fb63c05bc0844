// Mmad and its kin, on the M pipe.
#include <algorithm>
#include <cstring>

#include "ascendc/numbers.h"
#include "cube/operand.h"

namespace shmemtest::model {
namespace {

using E = Element;

constexpr uint64_t kMaxSide = 4095;
constexpr uint32_t kResultAlignment = 1024;
constexpr uint32_t kBiasAlignment = 64;
// From this many result fractals, the chip orders an Mmad before the next by itself.
constexpr uint64_t kSelfOrderingFractals = 10;

// Operands may be of either type of one row.
struct Operands {
    bool has(Element type) const { return type == first || type == second; }

    Product::Kind kind;
    Element first, second, result;
    enum { kBoth, k950, k910b } chips;
};

constexpr Operands kOperands[] = {
    {Product::kPlain, E::kHalf, E::kHalf, E::kFloat, Operands::kBoth},
    {Product::kPlain, E::kBfloat16, E::kBfloat16, E::kFloat, Operands::kBoth},
    {Product::kPlain, E::kFloat, E::kFloat, E::kFloat, Operands::kBoth},
    {Product::kPlain, E::kInt8, E::kInt8, E::kInt32, Operands::kBoth},
    {Product::kPlain, E::kInt4, E::kInt4, E::kInt32, Operands::k910b},
    {Product::kPlain, E::kFp8E4m3, E::kFp8E5m2, E::kFloat, Operands::k950},
    {Product::kPlain, E::kHifloat8, E::kHifloat8, E::kFloat, Operands::k950},
    {Product::kScaled, E::kFp8E4m3, E::kFp8E5m2, E::kFloat, Operands::k950},
    {Product::kScaled, E::kFp4E2m1, E::kFp4E1m2, E::kFloat, Operands::k950},
    {Product::kSparse, E::kInt8, E::kInt8, E::kInt32, Operands::k910b},
};

bool check_types(CubeCall& call, const Product& product) {
    for (const Operands& row : kOperands) {
        if (row.kind != product.kind || !row.has(product.left.type) ||
            !row.has(product.right.type) || row.result != product.result.type)
            continue;
        if (row.chips == Operands::kBoth) return true;
        const std::string what = format("%s of %s", call.name, name_of(product.left.type));
        const char* fix = "use Mmad on half, bfloat16_t, float or int8_t";
        return row.chips == Operands::k950 ? call.needs_950(what.c_str(), fix)
                                           : call.needs_910b(what.c_str(), fix);
    }
    call.fail(rule::kUnsupportedType,
              format("%s does not multiply %s by %s into %s", call.name, name_of(product.left.type),
                     name_of(product.right.type), name_of(product.result.type)),
              "use operands of one kind, and sum integers in int32_t and all else in float");
    return false;
}

bool check_params(CubeCall& call, const Product& product) {
    const AscendC::MmadParams& params = product.params;
    if (params.disableGemv && !call.needs_950("disableGemv", "raise an m of 1 to 16")) return false;
    if (product.kind == Product::kScaled && params.k % kScaleFractalDepth != 0) {
        call.fail(rule::kMisaligned,
                  format("%s has k = %u, which is not a multiple of 64", call.name, params.k),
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

// Copies the bias into every row of the result, and notes the columns that have none.
void start_from_bias(CubeCall& call, Operation& operation, const Runs& result, uint64_t bias,
                     uint64_t columns, std::vector<bool>& spoilt) {
    const uint64_t bytes = columns * sizeof(float);
    for (const Hole& hole : call.read_padded(operation, bias, bytes)) {
        if (hole.bytes == bytes) {
            call.fail(rule::kUnwrittenOperand,
                      format("%s takes its bias from %s, which nothing has written", call.name,
                             call.core().describe_local(bias, bytes).c_str()),
                      "copy the bias from L1 to TPosition::C2 first");
            break;
        }
        spoilt.resize(columns);
        std::fill_n(spoilt.begin() + hole.offset / 4, units_for(hole.bytes, 4), true);
    }
    for (uint64_t panel = 0; panel < result.count; ++panel) {
        for (uint64_t at = 0; at < result.bytes; at += kResultRowBytes) {
            std::memcpy(pointer_to(result.start(panel) + at),
                        pointer_to(bias + panel * kResultRowBytes), kResultRowBytes);
        }
    }
}

Holes read_sums(CubeCall& call, Operation& operation, const Runs& result) {
    const Holes holes = call.read_padded(operation, result.address, result.extent());
    if (holes.empty() || holes.front().bytes != result.extent()) return holes;
    call.fail(rule::kUnwrittenOperand,
              format("%s adds to %s, which nothing has written", call.name,
                     call.core().describe_local(result.address, result.extent()).c_str()),
              "set cmatrixInitVal for the first block of K");
    return {};
}

}  // namespace

void mmad(const char* name, const Product& product) {
    CubeCall call(name);
    const AscendC::MmadParams& params = product.params;
    const uint64_t m = params.m, n = params.n, k = params.k;
    if (call.is_skipped() || m * n * k == 0) return;
    if (!check_types(call, product) || !check_params(call, product)) return;
    refuse_if(m == 1 && !params.disableGemv && product.kind != Product::kPlain,
              "a scaled or sparse product in GEMV mode; set disableGemv, or raise m");
    const UnitFlagTurn turn(call, kCube, params.unitFlag);
    if (!turn) return;
    MatrixOperand a(call, product, Store::kL0A), b(call, product, Store::kL0B);
    const uint64_t panel_bytes = units_for(m, kFractalRows) * kFractalRows * kResultRowBytes;
    Runs result{units_for(n, kFractalRows), panel_bytes, panel_bytes};
    result.address =
        call.locate(product.result.tensor, Store::kL0C, result.extent(), kResultAlignment);
    if (result.address == 0) return;
    const bool adds = !params.cmatrixInitVal || params.isBias;
    const bool has_bias = adds && params.cmatrixSource;
    const uint64_t bias =
        has_bias ? call.locate(product.bias, Store::kBias, n * sizeof(float), kBiasAlignment) : 0;

    await_unit_flags(call, kCube, result, params.unitFlag);
    Operation operation(call, kCube);
    if (a.is_usable && b.is_usable && has_bias == (bias != 0)) {
        const std::vector<bool> spoilt_rows = a.read(operation);
        std::vector<bool> spoilt_columns = b.read(operation);
        Holes holes = adds && !has_bias ? read_sums(call, operation, result) : Holes{};
        result.write(operation);
        if (has_bias) start_from_bias(call, operation, result, bias, n, spoilt_columns);
        add_spoilt(holes, spoilt_rows, spoilt_columns, result);
        call.leave_unwritten(result.address, holes);
        for (int term = 0; term < b.terms(); ++term)
            multiply(pointer_to(result.address), a.matrix(0), b.matrix(term), k, adds || term > 0);
    } else {
        // The fault has been reported; later calls need not complain of this result too.
        result.write(operation);
    }
    hand_over_unit_flags(call, operation, kCube, result, params.unitFlag);
    if (checking() && (m / kFractalRows) * (n / kFractalRows) >= kSelfOrderingFractals)
        call.clock().drain(kCube);
}

}  // namespace shmemtest::model
