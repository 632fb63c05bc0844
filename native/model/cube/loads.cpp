// The way in: global memory to L1 on MTE2, and L1 to L0A or L0B on MTE1.
#include <bitset>
#include <cstring>

#include "cube/cube_call.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

constexpr uint64_t kMaxMatrices = 4095;
constexpr uint64_t kMaxRows = 16384;
constexpr uint64_t kMaxPitch = 65535;
constexpr uint64_t kMaxSteps = 255;
constexpr uint64_t kMaxFillField = 32767;
constexpr const char* kOtherTransposes = "LoadData with ifTranspose, but for 16-bit types";

bool check_limits(CubeCall& call, const AscendC::Nd2NzParams& params, bool by_columns) {
    if (by_columns && !call.needs_950("DataCopy with Dn2NzParams", "use Nd2NzParams")) return false;
    return call.within(by_columns ? "dnNum" : "ndNum", params.ndNum, kMaxMatrices) &&
           call.within("nValue", params.nValue, kMaxRows) &&
           call.within("dstNzC0Stride", params.dstNzC0Stride, kMaxRows) &&
           call.within("dstNzNStride", params.dstNzNStride, kMaxRows) &&
           (by_columns || (call.within("dValue", params.dValue, kMaxPitch) &&
                           call.within("srcDValue", params.srcDValue, kMaxPitch)));
}

// Where one matrix lands: each of its rows is cut into 32-byte pieces, `piece_pitch` apart.
struct Pieces {
    uint8_t* at(uint64_t row, uint64_t piece) const {
        return pointer_to(rows.start(row) + piece * piece_pitch);
    }

    Runs rows;
    uint64_t count;
    uint64_t piece_pitch;
};

void scatter_rows(const Pieces& to, const Runs& from) {
    constexpr uint64_t kRowsAhead = 8;
    const uint64_t whole = from.bytes / kRowBytes, rest = from.bytes % kRowBytes;
    for (uint64_t row = 0; row < from.count; ++row) {
        const uint8_t* source = pointer_to(from.start(row));
        for (uint64_t piece = 0; piece < whole; ++piece, source += kRowBytes) {
            __builtin_prefetch(source + kRowsAhead * from.pitch);
            std::memcpy(to.at(row, piece), source, kRowBytes);
        }
        if (rest == 0) continue;
        std::memset(to.at(row, whole), 0, kRowBytes);
        std::memcpy(to.at(row, whole), source, rest);
    }
}

void scatter_columns(const Pieces& to, const Runs& from, uint64_t element_bytes) {
    for (uint64_t row = 0; row < to.rows.count; ++row)
        std::memset(to.at(row, to.count - 1), 0, kRowBytes);
    for (uint64_t line = 0; line < from.count; ++line) {
        const uint64_t offset = line * element_bytes;
        const uint8_t* source = pointer_to(from.start(line));
        for (uint64_t row = 0; row < to.rows.count; ++row) {
            uint8_t* target = to.at(row, offset / kRowBytes) + offset % kRowBytes;
            for (uint64_t byte = 0; byte < element_bytes; ++byte) target[byte] = *source++;
        }
    }
}

// Runs of fractals, with the offset of the first from the tensor's start.
struct Load {
    Runs to;
    Runs from;
    uint64_t skipped_bytes;
};

bool locate_source(CubeCall& call, Load& load, const TBuffAddr& source) {
    const uint64_t start =
        call.locate(source, Store::kL1, load.skipped_bytes + load.from.extent(), kRowBytes);
    load.from.address = start + load.skipped_bytes;
    return start != 0;
}

bool locate_operand(CubeCall& call, Load& load, const TBuffAddr& target, const TBuffAddr& source) {
    const Store store = store_of(target) == Store::kL0B ? Store::kL0B : Store::kL0A;
    load.to.address = call.locate(target, store, load.to.extent(), kFractalBytes);
    return load.to.address != 0 && locate_source(call, load, source);
}

void perform(CubeCall& call, Operation& operation, const Load& load) {
    const bool contiguous = load.to.pitch == load.to.bytes && load.from.pitch == load.from.bytes;
    const Runs to = contiguous ? load.to.joined() : load.to;
    const Runs from = contiguous ? load.from.joined() : load.from;
    for (uint64_t index = 0; index < to.count; ++index) {
        const Holes holes = call.read_padded(operation, from.start(index), from.bytes);
        operation.write(to.start(index), to.bytes);
        call.leave_unwritten(to.start(index), holes);
        std::memcpy(pointer_to(to.start(index)), pointer_to(from.start(index)), to.bytes);
    }
}

// Turns one fractal of 16-bit elements over its diagonal, and with it what was never written.
void transpose(CubeCall& call, Operation& operation, uint64_t to, uint64_t from) {
    constexpr uint64_t kElements = kFractalRows * kFractalRows;
    const auto mirror = [](uint64_t at) {
        return at % kFractalRows * kFractalRows + at / kFractalRows;
    };
    std::bitset<kElements> unwritten;
    for (const Hole& hole : call.read_padded(operation, from, kFractalBytes)) {
        for (uint64_t at = hole.offset / 2; 2 * at < hole.offset + hole.bytes; ++at)
            unwritten.set(mirror(at));
    }
    operation.write(to, kFractalBytes);
    Holes holes;
    for (uint64_t at = 0; at < kElements; ++at) {
        pointer_to<uint16_t>(to)[at] = pointer_to<uint16_t>(from)[mirror(at)];
        if (!unwritten[at]) continue;
        if (at == 0 || !unwritten[at - 1]) holes.push_back({2 * at, 0});
        holes.back().bytes += 2;
    }
    call.leave_unwritten(to, holes);
}

Load strided(uint64_t unit, uint64_t count, uint64_t length, uint64_t target_stride,
             uint64_t source_stride, uint64_t skipped) {
    return {{count, length * unit, target_stride * unit},
            {count, length * unit, source_stride * unit},
            skipped * unit};
}

}  // namespace

void copy_to_fractals(const TBuffAddr& tensor, const void* source,
                      const AscendC::Nd2NzParams& params, uint32_t element_bytes, bool by_columns) {
    CubeCall call("DataCopy");
    refuse_if(call.is_skipped() && store_of(tensor) == Store::kUb, "DataCopy into fractals in UB");
    if (call.is_skipped() || params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) return;
    if (!check_limits(call, params, by_columns)) return;

    const uint64_t n = params.nValue, d = params.dValue;
    Runs from{by_columns ? d : n, (by_columns ? n : d) * element_bytes,
              params.srcDValue * element_bytes};
    Pieces to{{n, kRowBytes, params.dstNzNStride * kRowBytes},
              units_for(d * element_bytes, kRowBytes),
              params.dstNzC0Stride * kRowBytes};
    Runs sources{params.ndNum, from.extent(), params.srcNdMatrixStride * element_bytes,
                 address_of(source)};
    Runs targets{params.ndNum, (to.count - 1) * to.piece_pitch + to.rows.extent(),
                 uint64_t{params.dstNzMatrixStride} * element_bytes};
    targets.address = call.locate(tensor, Store::kL1, targets.extent(), kRowBytes);
    if (!call.check_global(sources.address, sources.extent(), "reads") || targets.address == 0)
        return;

    Operation operation(call, kMte2);
    for (uint64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        from.address = sources.start(matrix);
        to.rows.address = targets.start(matrix);
        from.read(operation);
        if (to.rows.pitch == kRowBytes) {
            Runs{to.count, to.rows.extent(), to.piece_pitch, to.rows.address}.write(operation);
        } else {
            for (uint64_t row = 0; row < n; ++row)
                Runs{to.count, kRowBytes, to.piece_pitch, to.rows.start(row)}.write(operation);
        }
        by_columns ? scatter_columns(to, from, element_bytes) : scatter_rows(to, from);
    }
}

void fill_blocks(const TBuffAddr& tensor, const AscendC::InitConstValueParams<uint32_t>& params) {
    CubeCall call("Fill");
    if (call.is_skipped() || params.repeatTimes == 0 || params.blockNum == 0) return;
    if (!call.within("repeatTimes", params.repeatTimes, kMaxFillField) ||
        !call.within("blockNum", params.blockNum, kMaxFillField) ||
        !call.within("dstGap", params.dstGap, kMaxFillField))
        return;
    const Store given = store_of(tensor);
    const bool in_l0 = !chip().is_950() && (given == Store::kL0A || given == Store::kL0B);
    const uint64_t unit = in_l0 ? kFractalBytes : kRowBytes;
    Runs to{params.repeatTimes, params.blockNum * unit, (params.blockNum + params.dstGap) * unit};
    to.address = call.locate(tensor, in_l0 ? given : Store::kL1, to.extent(), unit);
    if (to.address == 0) return;
    Operation operation(call, in_l0 ? kMte1 : kMte2);
    to.write(operation);
    for (uint64_t index = 0; index < to.count; ++index)
        std::fill_n(pointer_to<uint32_t>(to.start(index)), to.bytes / 4, params.initValue);
}

void load_fractals(const TBuffAddr& target, const TBuffAddr& source,
                   const AscendC::LoadData2DParams& params, uint32_t element_bytes) {
    CubeCall call("LoadData");
    if (call.is_skipped() || params.repeatTimes == 0) return;
    refuse_if(params.addrMode != 0, "LoadData with addrMode");
    refuse_if(params.ifTranspose && element_bytes != 2, kOtherTransposes);
    // A 950 turns this form into the newer one, with startIndex as kStartPosition.
    const uint64_t skipped = uint64_t{params.startIndex} * (chip().is_950() ? params.srcStride : 1);
    Load load =
        strided(kFractalBytes, params.repeatTimes, 1, params.dstGap + 1, params.srcStride, skipped);
    if (!locate_operand(call, load, target, source)) return;
    Operation operation(call, kMte1);
    if (!params.ifTranspose) return perform(call, operation, load);
    for (uint64_t index = 0; index < load.to.count; ++index)
        transpose(call, operation, load.to.start(index), load.from.start(index));
}

void load_fractals(const TBuffAddr& target, const TBuffAddr& source,
                   const AscendC::LoadData2DParamsV2& params, uint32_t element_bytes,
                   const TBuffAddr* scales, const AscendC::LoadData2DMxParams& mx) {
    CubeCall call("LoadData");
    if (call.is_skipped() || params.mStep == 0 || params.kStep == 0) return;
    if (!call.needs_950("LoadData with LoadData2DParamsV2", "use LoadData2DParams") ||
        !call.within("mStep", params.mStep, kMaxSteps) ||
        !call.within("kStep", params.kStep, kMaxSteps))
        return;
    refuse_if(params.srcStride < 0, "LoadData with a negative srcStride");
    refuse_if(params.ifTranspose && element_bytes != 2, kOtherTransposes);
    Load load =
        strided(kFractalBytes, params.kStep, params.mStep, params.dstStride, params.srcStride,
                uint64_t{params.kStartPosition} * params.srcStride + params.mStartPosition);
    if (params.ifTranspose) load.to = {params.mStep, params.kStep * kFractalBytes, load.to.pitch};
    if (!locate_operand(call, load, target, source)) return;
    Operation operation(call, kMte1);
    if (!params.ifTranspose) perform(call, operation, load);
    for (uint64_t k = 0; params.ifTranspose && k < params.kStep; ++k) {
        for (uint64_t m = 0; m < params.mStep; ++m) {
            transpose(call, operation, load.to.start(m) + k * kFractalBytes,
                      load.from.start(k) + m * kFractalBytes);
        }
    }

    if (scales == nullptr || mx.xStep == 0 || mx.yStep == 0) return;
    load = strided(kScaleFractalBytes, mx.xStep, mx.yStep, mx.dstStride, mx.srcStride,
                   uint64_t{mx.xStartPosition} * mx.srcStride + mx.yStartPosition);
    load.to.address = call.locate_scales(target, load.to.extent());
    if (load.to.address != 0 && locate_source(call, load, *scales)) perform(call, operation, load);
}

}  // namespace shmemtest::model
