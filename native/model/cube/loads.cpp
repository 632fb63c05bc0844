// Whole fractals to L0A or L0B, on MTE1. From global memory they move on MTE2, and may go to L1.
#include <cstring>

#include "cube/staged.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

constexpr uint64_t kMaxSteps = 255;

// Runs of equal units. The source's may descend, and start `skipped` bytes into its tensor.
struct Load {
    Load(uint64_t unit, uint64_t count, uint64_t length, uint64_t target_stride,
         int64_t source_stride, uint64_t skipped_units)
        : to{count, length * unit, target_stride * unit},
          from{count, length * unit, source_stride * unit},
          skipped(skipped_units * unit) {}

    Runs to;
    Runs from;
    uint64_t skipped;
};

bool locate_source(CubeCall& call, Load& load, const MoveEnd& source) {
    const int64_t last = load.skipped + (load.from.count - 1) * load.from.pitch;
    if (last < 0) {
        call.fail(
            rule::kLocalBounds,
            format("%s steps down to %ld bytes before the start of its source", call.name, -last),
            "start at the last fractal when the addresses descend");
        return false;
    }
    const uint64_t end = std::max<uint64_t>(last, load.skipped) + load.from.bytes;
    const uint64_t start = source.is_global
                               ? address_of(source.global)
                               : call.locate(source.tensor, Store::kL1, end, kRowBytes);
    load.from.address = start + load.skipped;
    return source.is_global ? check_global_source(call, start, end) : start != 0;
}

uint64_t locate_operand(CubeCall& call, const TBuffAddr& target, uint64_t bytes) {
    const Store store = store_of(target) == Store::kL0B ? Store::kL0B : Store::kL0A;
    return call.locate(target, store, bytes, kFractalBytes);
}

void load_from_global(CubeCall& call, Load& load, const TBuffAddr& target, const MoveEnd& source) {
    const bool is_to_l1 = store_of(target) == Store::kL1;
    if (!is_to_l1 && !call.needs_910b("load from global memory to L0", "go through L1")) return;
    load.to.address = is_to_l1 ? call.locate(target, Store::kL1, load.to.extent(), kRowBytes)
                               : locate_operand(call, target, load.to.extent());
    if (load.to.address == 0 || !locate_source(call, load, source)) return;
    const PipeTurn turn(kMte2);
    if (!turn) return;
    Operation operation(call, kMte2);
    for (uint64_t index = 0; index < load.to.count; ++index) {
        operation.copy(load.to.start(index), load.from.start(index), load.to.bytes);
        std::memcpy(pointer_to(load.to.start(index)), pointer_to(load.from.start(index)),
                    load.to.bytes);
    }
}

// With `transposed_rows`, the source is a matrix of that many rows, and `load.to` fits its mirror.
void perform(CubeCall& call, Load load, const TBuffAddr& target, const MoveEnd& source,
             uint64_t transposed_rows = 0, uint32_t element_bits = 0) {
    if (source.is_global && transposed_rows != 0) {
        return call.fail(rule::kWrongMemory,
                         format("%s cannot transpose what it takes from global memory", call.name),
                         "transpose on the way from L1 to L0");
    }
    if (source.is_global) return load_from_global(call, load, target, source);
    load.to.address = locate_operand(call, target, load.to.extent());
    if (load.to.address == 0 || !locate_source(call, load, source)) return;
    const PipeTurn turn(kMte1);
    if (!turn) return;
    Operation operation(call, kMte1);
    if (transposed_rows == 0) return call.carry(operation, load.to, load.from);
    Staged staged(load.from.count * load.from.bytes);
    staged.load(call, operation, load.from);
    staged.transposed(transposed_rows, element_bits).store(call, operation, load.to);
}

bool check_type(CubeCall& call, bool is_taken, uint32_t element_bits) {
    if (!is_taken) {
        call.fail(rule::kUnsupportedType,
                  format("this form of %s does not transpose elements of %u bits", call.name,
                         element_bits),
                  "use LoadDataWithTranspose or a 3D load, or on a 950 LoadData2DParamsV2");
    }
    return is_taken;
}

}  // namespace

void load_fractals(const TBuffAddr& target, const MoveEnd& source,
                   const AscendC::LoadData2DParams& params, uint32_t element_bits) {
    CubeCall call("LoadData");
    if (call.is_skipped() || params.repeatTimes == 0) return;
    if (params.ifTranspose && !check_type(call, element_bits == 16, element_bits)) return;
    uint64_t skipped = params.startIndex, target_stride = params.dstGap + 1;
    int64_t source_stride = params.addrMode ? -params.srcStride : params.srcStride;
    if (chip().is_950()) {
        // A 950 turns this form into the newer one, which cannot say all of it.
        const bool is_to_l0b = store_of(target) == Store::kL0B;
        skipped = params.ifTranspose && is_to_l0b ? 0 : skipped * params.srcStride;
        source_stride = params.srcStride;
        if (params.ifTranspose && !is_to_l0b) target_stride = 1;
    }
    perform(call, {kFractalBytes, params.repeatTimes, 1, target_stride, source_stride, skipped},
            target, source, params.ifTranspose ? kFractalRows : 0, element_bits);
}

void load_fractals(const char* name, const TBuffAddr& target, const MoveEnd& source,
                   const AscendC::LoadData2DParamsV2& params, uint32_t element_bits) {
    CubeCall call(name);
    if (call.is_skipped() || params.mStep == 0 || params.kStep == 0) return;
    if (!call.needs_950("LoadData with LoadData2DParamsV2", "use LoadData2DParams") ||
        !call.within("mStep", params.mStep, kMaxSteps) ||
        !call.within("kStep", params.kStep, kMaxSteps))
        return;
    Load load(kFractalBytes, params.kStep, params.mStep, params.dstStride, params.srcStride,
              uint64_t{params.kStartPosition} * std::abs(params.srcStride) + params.mStartPosition);
    if (!params.ifTranspose) return perform(call, load, target, source);

    if (!check_type(call, element_bits <= 32, element_bits)) return;
    const uint64_t width = fractal_width(element_bits), rows = params.mStep * kFractalRows;
    if (!call.is_multiple("mStep", params.mStep, units_for(width, kFractalRows)) ||
        !call.is_multiple("kStep", params.kStep, units_for(kFractalRows, width)))
        return;
    load.to = {rows / width, params.kStep * width * kRowBytes, load.to.pitch};
    const PipeTurn turn(kMte1);
    if (!turn) return;
    perform(call, load, target, source, rows, element_bits);
    // Ascend C's manual drops a fractal of padding by letting the next load overwrite it, with no
    // barrier between the two.
    if (checking() && load.to.bytes > load.to.pitch) call.clock().drain(kMte1);
}

void transpose_fractals(const TBuffAddr& target, const TBuffAddr& source,
                        const AscendC::LoadData2dTransposeParamsV2& params, uint32_t element_bits,
                        bool counts_squares) {
    CubeCall call("LoadDataWithTranspose");
    if (call.is_skipped() || params.repeatTimes == 0) return;
    const bool is_to_l0b = store_of(target) == Store::kL0B;
    if (!check_type(call, element_bits <= 32 && (element_bits > 4 || is_to_l0b), element_bits) ||
        (!counts_squares &&
         !call.needs_950("LoadData2dTransposeParamsV2", "use LoadData2dTransposeParams")) ||
        (!is_to_l0b && !call.needs_910b("LoadDataWithTranspose into L0A",
                                        "use LoadData2DParamsV2 with ifTranspose")))
        return;
    // Each repeat turns the smallest square of whole fractals.
    const uint64_t side = std::max(kFractalRows, fractal_width(element_bits));
    const uint64_t fractals = side * side * element_bits / 8 / kFractalBytes;
    const uint64_t unit = counts_squares ? fractals : 1;
    const int64_t stride =
        params.addrMode && !chip().is_950() ? -params.srcStride : params.srcStride;
    Runs to{fractals, kFractalBytes, (params.dstFracGap + 1) * kFractalBytes};
    Runs from{fractals, kFractalBytes, (params.srcFracGap + 1) * kFractalBytes};
    Load squares(kFractalBytes, params.repeatTimes, 1, params.dstGap + 1, stride * unit,
                 params.startIndex * unit);
    squares.to.bytes = to.extent();
    squares.from.bytes = from.extent();
    squares.to.address = locate_operand(call, target, squares.to.extent());
    if (squares.to.address == 0 || !locate_source(call, squares, {source})) return;

    const PipeTurn turn(kMte1);
    if (!turn) return;
    Operation operation(call, kMte1);
    for (uint64_t square = 0; square < params.repeatTimes; ++square) {
        to.address = squares.to.start(square);
        from.address = squares.from.start(square);
        Staged staged(fractals * kFractalBytes);
        staged.load(call, operation, from);
        staged.transposed(side, element_bits).store(call, operation, to);
    }
}

void load_scale_fractals(const char* name, const TBuffAddr& operand, const TBuffAddr& source,
                         const AscendC::LoadData2DMxParams& params) {
    CubeCall call(name);
    if (call.is_skipped() || params.xStep == 0 || params.yStep == 0) return;
    if (!call.needs_950("scales", "use Mmad on half or bfloat16_t")) return;
    Load load(kScaleFractalBytes, params.xStep, params.yStep, params.dstStride, params.srcStride,
              uint64_t{params.xStartPosition} * params.srcStride + params.yStartPosition);
    load.to.address = call.locate_scales(operand, load.to.extent());
    if (load.to.address == 0 || !locate_source(call, load, {source})) return;
    const PipeTurn turn(kMte1);
    if (!turn) return;
    Operation operation(call, kMte1);
    call.carry(operation, load.to, load.from);
}

void load_sparse_fractals(const TBuffAddr& target, const TBuffAddr& source,
                          const TBuffAddr& indices, const AscendC::LoadData2DParams& params) {
    CubeCall call("LoadDataWithSparse");
    if (call.is_skipped() || params.repeatTimes == 0) return;
    if (!call.needs_910b("LoadDataWithSparse", "load the dense matrix with LoadData")) return;
    Load values(kFractalBytes, 1, params.repeatTimes, 0, 0, params.startIndex);
    Load places(kFractalBytes / kIndexAddressRatio, 1, params.repeatTimes, 0, 0, params.startIndex);
    values.to.address = call.locate(target, Store::kL0B, values.to.bytes, kFractalBytes);
    if (values.to.address == 0) return;
    places.to.address = call.locate_indices(target, places.to.bytes);
    if (!locate_source(call, values, {source}) || !locate_source(call, places, {indices})) return;
    const PipeTurn turn(kMte1);
    if (!turn) return;
    Operation operation(call, kMte1);
    call.carry(operation, values.to, values.from);
    call.carry(operation, places.to, places.from);
}

}  // namespace shmemtest::model
