#include "cube/result_move.h"

#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::CO2Layout;

constexpr uint64_t kMaxColumns = 4095;
constexpr uint64_t kMaxRowsOn910b = 8192;
constexpr uint8_t kSplitsRows = 1, kSplitsColumns = 2;

const Quantisation* check_types(CubeCall& call, const ResultMove& move) {
    const QuantMode_t mode = move.fields.quantPre;
    refuse_if(mode == QF322HIF8_PRE_HYBRID || mode == VQF322HIF8_PRE_HYBRID,
              "Fixpipe with hybrid rounding");
    const Quantisation* how = find_quantisation(mode, move.from.type, move.to_type);
    if (how)
        return how->is_on_910b || call.needs_950(how->name, "cast on a vector core") ? how
                                                                                     : nullptr;
    how = any_quantisation(move.from.type, move.to_type);
    call.fail(rule::kUnsupportedType,
              format("%s writes %s, which its quantPre does not produce from %s", call.name,
                     name_of(move.to_type), name_of(move.from.type)),
              how ? format("set quantPre to QuantMode_t::%s", how->name) : "choose another type");
    return nullptr;
}

bool check_chip(CubeCall& call, const ResultMove& move) {
    const char* lacked = move.form == ResultMove::kArch3510       ? "FixpipeParamsArch3510"
                         : move.form == ResultMove::kInstruction  ? "such form of this call"
                         : move.layout == CO2Layout::COLUMN_MAJOR ? "Fixpipe into columns"
                         : is_to(move, Store::kUb)                ? "route from L0C to UB"
                         : is_to(move, Store::kL1) && size_of(move.to_type) == 4
                             ? "route from L0C to L1 for 32-bit results"
                             : nullptr;
    return !lacked || call.needs_950(lacked, "use FixpipeParamsV220, into global memory");
}

bool check_options(CubeCall& call, const ResultMove& move, const Quantisation& how) {
    const FixpipeFields& fields = move.fields;
    const bool is_dual = is_to(move, Store::kUb) && move.dual_target != 0;
    const char* wrong = nullptr;
    if (fields.isChannelSplit &&
        (move.layout != CO2Layout::NZ || move.to_type != Element::kFloat || fields.unitFlag != 0)) {
        wrong = "splits channels, which needs fractals of float and no unitFlag";
    } else if (is_dual && (move.dual_target > kSplitsColumns || fields.quantPre != NoQuant ||
                           move.relu != 0 || move.layout == CO2Layout::COLUMN_MAJOR)) {
        wrong =
            "has two targets, which needs a dualDstCtl of 1 or 2, and no quantPre, ReLU or "
            "columns";
    } else if (move.factors_in_l1 && !how.has_table(fields.quantPre)) {
        wrong = "has a cbufWorkspace, and so does nothing unless its quantPre is a V mode";
    } else if (fields.dstStride == 0 && move.layout != CO2Layout::NZ) {
        wrong = "has a dstStride of 0";
    }
    if (wrong) {
        call.fail(rule::kBadArgument, format("%s %s", call.name, wrong), "correct its parameters");
        return false;
    }
    return call.within("nSize", fields.nSize, kMaxColumns) &&
           (chip().is_950() || move.layout == CO2Layout::NZ ||
            call.within("mSize", fields.mSize, kMaxRowsOn910b)) &&
           (!is_dual || (move.dual_target == kSplitsRows
                             ? call.is_multiple("mSize", fields.mSize, 2)
                             : call.is_multiple("nSize", fields.nSize, 2 * kFractalRows)));
}

void add_fractal_parts(std::vector<ResultPart>& parts, const ResultMove& move,
                       const ResultPart& whole) {
    const uint64_t size = size_of(move.to_type);
    // Bytes are merged into fractals of 32 columns, but for an odd 16 at the end.
    const uint64_t least = move.fields.isChannelSplit ? kFractalRows / 2 : kFractalRows;
    const uint64_t width = size == 1 ? 2 * kFractalRows : least;
    const bool counts_blocks =
        move.form == ResultMove::kDataCopy || (move.form == ResultMove::kV220 && !chip().is_950());
    const uint64_t pitch = move.fields.dstStride * (counts_blocks ? kRowBytes : size);
    for (uint64_t left = 0; left < whole.columns; left += width) {
        const uint64_t columns = std::min(width, units_for(whole.columns - left, least) * least);
        parts.push_back({whole.row,
                         whole.rows,
                         whole.column + left,
                         columns,
                         {1, whole.rows * columns * size, 0, left / width * pitch},
                         whole.target});
    }
}

}  // namespace

const Quantisation* check_move(CubeCall& call, const ResultMove& move) {
    refuse_if(move.relu > 1, "a leaky ReLU on the way out of L0C");
    const Quantisation* how = check_chip(call, move) ? check_types(call, move) : nullptr;
    return how && check_options(call, move, *how) ? how : nullptr;
}

std::vector<ResultPart> parts_of(const ResultMove& move) {
    const uint8_t dual = is_to(move, Store::kUb) ? move.dual_target : 0;
    const uint64_t rows = move.fields.mSize / (dual == kSplitsRows ? 2 : 1);
    const uint64_t columns = move.fields.nSize / (dual == kSplitsColumns ? 2 : 1);
    const uint64_t size = size_of(move.to_type), pitch = move.fields.dstStride * size;
    std::vector<ResultPart> parts;
    for (int half = 0; half < (dual ? 2 : 1); ++half) {
        ResultPart whole{dual == kSplitsRows ? half * rows : 0,
                         rows,
                         dual == kSplitsColumns ? half * columns : 0,
                         columns,
                         {rows, columns * size, pitch},
                         half};
        if (move.layout == CO2Layout::COLUMN_MAJOR) whole.to = {columns, rows * size, pitch};
        move.layout == CO2Layout::NZ ? add_fractal_parts(parts, move, whole)
                                     : parts.push_back(whole);
    }
    return parts;
}

}  // namespace shmemtest::model
