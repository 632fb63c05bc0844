// The way out of L0C, on the FIX pipe: to global memory, L1 or a vector core's UB, as rows, columns
// or fractals.
#include <algorithm>
#include <cstring>

#include "ascendc/atomics.h"
#include "ascendc/numbers.h"
#include "ascendc/strides.h"
#include "cube/result_move.h"
#include "cube/staged.h"

namespace shmemtest::model {
namespace {

using AscendC::CO2Layout;

constexpr uint64_t kMaxMatrixStrideOn910b = 512;

class Mover {
public:
    Mover(CubeCall& call, const ResultMove& move, const Quantisation& how)
        : call_(call),
          move_(move),
          how_(how),
          rows_(move.fields.mSize),
          columns_(units_for(move.fields.nSize, kFractalRows) * kFractalRows),
          size_(size_of(move.to_type)),
          parts_(parts_of(move)) {
        const uint64_t matrices =
            move.layout == CO2Layout::NZ ? 1 : cube_register(CubeRegister::kResultMatrices);
        const uint64_t unit = kResultRowBytes * (chip().is_950() ? 1 : kFractalRows);
        if (move.layout == CO2Layout::COLUMN_MAJOR)
            row_pitch_ *= cube_register(CubeRegister::kResultRows) >> 48;
        panels_ = {columns_ / kFractalRows, (rows_ - 1) * row_pitch_ + kResultRowBytes,
                   move.fields.srcStride * kResultRowBytes};
        sources_ = {matrices & 0xffff, panels_.extent(), (matrices >> 16 & 0xffff) * unit};
        targets_[0] = {sources_.count, 0, (matrices >> 32) * size_};
        for (const ResultPart& part : parts_)
            targets_[0].bytes = std::max(targets_[0].bytes, part.to.address + part.to.extent());
        targets_[1] = targets_[0];
    }

    // Returns false if there is nothing to do, or a fault has been reported.
    bool locate() {
        if (sources_.count == 0) return false;
        if (row_pitch_ == 0) {
            call_.fail(rule::kBadArgument, format("%s has a srcNzC0Stride of 0", call_.name),
                       "use 1 for rows that lie next to each other");
            return false;
        }
        if (!chip().is_950() && sources_.count > 1 &&
            !call_.within("srcNdStride", sources_.pitch / kResultRowBytes / kFractalRows,
                          kMaxMatrixStrideOn910b))
            return false;
        sources_.address =
            call_.locate(move_.from.tensor, Store::kL0C, sources_.extent(), kResultRowBytes);
        bool is_found = sources_.address != 0;
        for (int target = 0; target <= parts_.back().target; ++target)
            is_found &= (targets_[target].address = locate_target(target)) != 0;
        if (!how_.has_table(move_.fields.quantPre)) return is_found;
        const uint64_t bytes = move_.fields.nSize * sizeof(uint64_t);
        table_ = move_.factors_in_l1
                     ? call_.locate(*move_.factors_in_l1, Store::kL1, bytes, kRowBytes)
                     : call_.locate(placed(AscendC::TPosition::C2PIPE2GM,
                                           cube_register(CubeRegister::kQuantTable)),
                                    Store::kFixpipeTable, bytes, 128);
        return is_found && table_ != 0;
    }

    // L0C is free once it has been read, which may be long before the results arrive. So the two
    // are operations of their own.
    void run() {
        const uint8_t unit_flag = move_.fields.unitFlag;
        for (uint64_t matrix = 0; matrix < sources_.count; ++matrix)
            await_unit_flags(call_, kFix, panels_of(matrix), unit_flag);
        std::vector<Staged> sums;
        std::optional<Operation> operation;
        const auto& atomic = call_.core().part<AtomicCopies>().kind;
        atomic_ = move_.to.is_global && atomic ? &*atomic : nullptr;
        if (!atomic_) check_targets_apart();
        operation.emplace(call_, kFix);
        for (uint64_t matrix = 0; matrix < sources_.count; ++matrix) {
            sums.push_back(read(*operation, panels_of(matrix)));
            hand_over_unit_flags(call_, *operation, kFix, panels_of(matrix), unit_flag);
        }
        if (unit_flag != 0) operation.emplace(call_, kFix);
        const Staged factors = read_factors(*operation);
        for (uint64_t matrix = 0; matrix < sources_.count; ++matrix) {
            const Staged results = results_of(sums[matrix], factors);
            for (const ResultPart& part : parts_) write(*operation, results, part, matrix);
        }
        if (move_.to.is_global) announce_write(targets_[0].address);
    }

private:
    Runs panels_of(uint64_t matrix) const {
        return {panels_.count, panels_.bytes, panels_.pitch, sources_.start(matrix)};
    }

    uint64_t locate_target(int target) {
        const uint64_t bytes = targets_[0].extent(), global = address_of(move_.to.global);
        if (move_.to.is_global) return call_.check_global(global, bytes, "writes") ? global : 0;
        if (!is_to(move_, Store::kUb))
            return call_.locate(move_.to.tensor, Store::kL1, bytes, kRowBytes);
        return call_.locate_in_partner(move_.to.tensor, bytes,
                                       move_.dual_target ? target : move_.sub_block);
    }

    void check_targets_apart() {
        const Runs& first = parts_.front().to;
        if (move_.layout != CO2Layout::NZ) {
            check_pieces_apart(call_, first.bytes,
                               {{"dstStride", first.count, first.pitch},
                                {"stride between matrices", targets_[0].count, targets_[0].pitch}});
        } else if (parts_.size() > 1 && parts_[1].target == 0) {
            // No later column of fractals is wider than the first.
            check_pieces_apart(call_, first.bytes, {{"dstStride", 2, parts_[1].to.address}});
        }
    }

    // Returns the sums, row after row.
    Staged read(Operation& operation, const Runs& panels) {
        const uint64_t panel_bytes = rows_ * kResultRowBytes;
        Staged staged(panels.count * panel_bytes);
        for (uint64_t panel = 0; panel < panels.count; ++panel) {
            staged.load(call_, operation, {rows_, kResultRowBytes, row_pitch_, panels.start(panel)},
                        panel * panel_bytes);
        }
        if (move_.to.is_global) require_written(staged, panels);
        return staged.rearranged(staged.bytes.size(), [&](uint8_t* to, const uint8_t* from) {
            for (uint64_t row = 0; row < rows_; ++row) {
                for (uint64_t panel = 0; panel < panels.count; ++panel, to += kResultRowBytes)
                    std::memcpy(to, from + (panel * rows_ + row) * kResultRowBytes,
                                kResultRowBytes);
            }
        });
    }

    void require_written(Staged& sums, const Runs& panels) {
        for (uint64_t at = 0; at < sums.unwritten.size(); at += sizeof(float)) {
            const uint64_t panel = at / kResultRowBytes / rows_, in_row = at % kResultRowBytes;
            if (!sums.unwritten[at] ||
                panel * kFractalRows + in_row / sizeof(float) >= move_.fields.nSize)
                continue;
            const uint64_t row = at / kResultRowBytes % rows_;
            const uint64_t address = panels.start(panel) + row * row_pitch_ + in_row;
            call_.fail(
                rule::kUnwrittenOperand,
                format("%s stores row %lu, column %lu (%s), which no Mmad computed from loaded "
                       "operands",
                       call_.name, row, panel * kFractalRows + in_row / sizeof(float),
                       call_.core().describe_local(address, sizeof(float)).c_str()),
                "check mSize, nSize and srcStride against the rows and columns that were loaded");
            break;
        }
        sums.unwritten.clear();
    }

    // One for each column, or none.
    Staged read_factors(Operation& operation) {
        if (!how_.has_factors()) return Staged();
        Staged factors(columns_ * sizeof(uint64_t));
        if (table_ == 0) {
            std::fill_n(reinterpret_cast<uint64_t*>(factors.bytes.data()), columns_,
                        cube_register(CubeRegister::kQuantScalar));
            return factors;
        }
        const uint64_t bytes = move_.fields.nSize * sizeof(uint64_t);
        factors.load(call_, operation, {1, bytes, 0, table_});
        if (move_.to.is_global && !factors.unwritten.empty()) {
            call_.fail(rule::kUnwrittenOperand,
                       format("%s takes its factors from %s, not all of which were loaded",
                              call_.name, call_.core().describe_local(table_, bytes).c_str()),
                       "load 8 bytes for each of the nSize columns");
            factors.unwritten.clear();
        }
        return factors;
    }

    Staged results_of(Staged& sums, const Staged& factors) const {
        Staged results(rows_ * columns_ * size_);
        const auto* table = reinterpret_cast<const uint64_t*>(factors.bytes.data());
        for (uint64_t first = 0; first < rows_ * columns_; first += columns_) {
            quantise(how_, &results.bytes[first * size_], &sums.bytes[first * sizeof(float)],
                     factors.bytes.empty() ? nullptr : table, columns_, move_.relu != 0);
        }
        const bool has_holes = !sums.unwritten.empty(), lacks_factors = !factors.unwritten.empty();
        for (uint64_t at = 0; (has_holes || lacks_factors) && at < rows_ * columns_; ++at) {
            if ((has_holes && sums.unwritten[at * sizeof(float)]) ||
                (lacks_factors && factors.unwritten[at % columns_ * sizeof(uint64_t)]))
                results.mark_unwritten(at * size_, size_);
        }
        return results;
    }

    void write(Operation& operation, const Staged& results, const ResultPart& part,
               uint64_t matrix) {
        const auto cut = [&](uint8_t* to, const uint8_t* from) {
            const uint64_t bytes = part.columns * size_;
            for (uint64_t row = 0; row < part.rows; ++row) {
                const uint8_t* line = from + ((part.row + row) * columns_ + part.column) * size_;
                if (move_.layout != CO2Layout::COLUMN_MAJOR) {
                    std::memcpy(to + row * bytes, line, bytes);
                    continue;
                }
                for (uint64_t column = 0; column < part.columns; ++column)
                    std::memcpy(to + (column * part.rows + row) * size_, line + column * size_,
                                size_);
            }
        };
        const Staged block = results.rearranged(part.rows * part.columns * size_, cut);
        Runs to = part.to.joined();
        to.address += targets_[part.target].start(matrix);
        if (!move_.to.is_global) return block.store(call_, operation, to);

        const bool is_one_run = to.count * parts_.size() * sources_.count == 1;
        const uint16_t traits =
            (atomic_ ? Access::kAtomic : 0) | (is_one_run ? 0 : Access::kStrided);
        for (uint64_t index = 0; index < to.count; ++index) {
            const uint8_t* bytes = &block.bytes[index * to.bytes];
            operation.write(to.start(index), to.bytes, traits);
            if (atomic_) {
                apply_atomic_copy(*atomic_, to.start(index), address_of(bytes), to.bytes);
            } else {
                std::memcpy(pointer_to(to.start(index)), bytes, to.bytes);
            }
        }
    }

    CubeCall& call_;
    const ResultMove& move_;
    const Quantisation& how_;
    const uint64_t rows_, columns_, size_;
    const std::vector<ResultPart> parts_;
    uint64_t row_pitch_ = kResultRowBytes;
    Runs panels_, sources_, targets_[2];
    uint64_t table_ = 0;
    const Atomic* atomic_ = nullptr;
};

}  // namespace

void fixpipe(const char* name, const ResultMove& move) {
    CubeCall call(name);
    if (call.is_skipped() || move.fields.mSize == 0 || move.fields.nSize == 0) return;
    const Quantisation* how = check_move(call, move);
    if (how == nullptr) return;
    // Fixpipe sets the factor itself, and starts with a barrier on its pipe. The others do neither.
    const bool is_fixpipe = move.form <= ResultMove::kArch3510;
    if (is_fixpipe && how->has_factors() && !how->has_table(move.fields.quantPre))
        set_cube_register(CubeRegister::kQuantScalar, move.fields.deqScalar);
    const UnitFlagTurn turn(call, kFix, move.fields.unitFlag);
    if (!turn) return;
    Mover mover(call, move, *how);
    if (!mover.locate()) return;
    if (is_fixpipe && checking()) call.clock().drain(kFix);
    mover.run();
}

}  // namespace shmemtest::model
