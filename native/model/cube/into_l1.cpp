// Rows or columns in global memory to fractals, and fills. Both are the work of MTE2.
#include <cstring>

#include "ascendc/strides.h"
#include "cube/cube_call.h"
#include "simulation/memory/memory.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

constexpr uint64_t kMaxMatrices = 4095;
constexpr uint64_t kMaxRows = 16384;
constexpr uint64_t kMaxPitch = 65535;
constexpr uint64_t kMaxFillField = 32767;

bool check_limits(CubeCall& call, const FractalCopy& copy) {
    const AscendC::Nd2NzParams& params = copy.params;
    if (copy.by_columns && !call.needs_950("DataCopy with Dn2NzParams", "use Nd2NzParams"))
        return false;
    if (copy.has_wide_fields) return call.needs_950("such form of this call", "use DataCopy");
    return call.within(copy.by_columns ? "dnNum" : "ndNum", params.ndNum, kMaxMatrices) &&
           call.within("nValue", params.nValue, kMaxRows) &&
           call.within("dstNzC0Stride", params.dstNzC0Stride, kMaxRows) &&
           call.within("dstNzNStride", params.dstNzNStride, kMaxRows) &&
           (copy.by_columns || (call.within("dValue", params.dValue, kMaxPitch) &&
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

}  // namespace

void copy_to_fractals(const char* name, const TBuffAddr& tensor, const void* source,
                      const FractalCopy& copy) {
    CubeCall call(name);
    const AscendC::Nd2NzParams& params = copy.params;
    const bool by_columns = copy.by_columns;
    const uint64_t element_bytes = copy.element_bytes;
    const Store store = store_of(tensor) == Store::kUb && !by_columns ? Store::kUb : Store::kL1;
    if (call.core().is_vector() != (store == Store::kUb)) return;
    if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) return;
    refuse_if(copy.small_c0, "a copy into fractals with a small C0");
    if (!check_limits(call, copy)) return;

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
    targets.address = call.locate(tensor, store, targets.extent(), kRowBytes);
    if (!check_global_source(call, sources.address, sources.extent()) || targets.address == 0)
        return;
    check_pieces_apart(call, kRowBytes,
                       {{"dstNzNStride", n, to.rows.pitch},
                        {"dstNzC0Stride", to.count, to.piece_pitch},
                        {"dstNzMatrixStride", targets.count, targets.pitch}});

    const PipeTurn turn(kMte2);
    if (!turn) return;
    Operation operation(call, kMte2);
    for (uint64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        from.address = sources.start(matrix);
        to.rows.address = targets.start(matrix);
        if (is_allocated(from.address, from.extent())) from.read(operation);
        if (to.rows.pitch == kRowBytes) {
            Runs{to.count, to.rows.extent(), to.piece_pitch, to.rows.address}.write(operation);
        } else {
            for (uint64_t row = 0; row < n; ++row)
                Runs{to.count, kRowBytes, to.piece_pitch, to.rows.start(row)}.write(operation);
        }
        by_columns ? scatter_columns(to, from, element_bytes) : scatter_rows(to, from);
    }
}

void fill_blocks(const char* name, const TBuffAddr& tensor,
                 const AscendC::InitConstValueParams<uint32_t>& params) {
    CubeCall call(name);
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
    const Pipe pipe = in_l0 ? kMte1 : kMte2;
    const PipeTurn turn(pipe);
    if (!turn) return;
    Operation operation(call, pipe);
    to.write(operation);
    for (uint64_t index = 0; index < to.count; ++index)
        std::fill_n(pointer_to<uint32_t>(to.start(index)), to.bytes / 4, params.initValue);
}

}  // namespace shmemtest::model
