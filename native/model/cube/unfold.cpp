// The 3D loads, on MTE1. The unfolded matrix has a row for each place of the filter on the feature
// map. Its columns run through channel groups, the filter's rows, its columns, and channels.
#include <cstring>

#include "cube/staged.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kMaxSide = 32767;
constexpr uint64_t kMaxStride = 63;

// The rows or the columns of the feature map.
struct Axis {
    // How many places the filter has along it.
    uint64_t places() const {
        const int64_t room = size + before + after - (filter - 1) * dilation - 1;
        return room < 0 ? 0 : room / std::max<int64_t>(stride, 1) + 1;
    }
    // Outside 0 to size lies padding.
    uint64_t at(uint64_t place, uint64_t tap) const {
        return place * stride + tap * dilation - before;
    }

    uint64_t size, before, after, filter, stride, dilation;
};

// Which rows, or columns, of the unfolded matrix the load takes.
struct Span {
    uint64_t count() const { return extent * repeats; }
    uint64_t at(uint64_t index) const { return start + index / extent * stride + index % extent; }

    uint64_t start, extent, repeats = 1, stride = 0;
};

// Bytes of the feature map, and where they go in the staged matrix.
struct Piece {
    uint64_t from, to, bytes;
};

class Unfolder {
public:
    Unfolder(const Unfolding& given, uint32_t element_bits)
        : rows{given.m_start, given.m_extent},
          columns{given.k_start, given.k_extent},
          bits_(element_bits),
          width_(fractal_width(element_bits)),
          channels_(given.channels) {
        const uint64_t map = cube_register(given.uses_right_map ? CubeRegister::kFeatureMapB
                                                                : CubeRegister::kFeatureMap);
        const auto pad = [&](int side) { return map >> (32 + 8 * side) & 0xff; };
        across_ = {map & 0xffff, pad(0), pad(1), given.filter_w, given.stride_w, given.dilation_w};
        down_ = {map >> 16 & 0xffff, pad(2),         pad(3),
                 given.filter_h,     given.stride_h, given.dilation_h};
        const uint64_t repeat = cube_register(CubeRegister::kUnfoldRepeat);
        const bool along_k = repeat >> 24 & 1;
        Span& repeated = along_k ? columns : rows;
        repeated.repeats = repeat >> 16 & 0xff;
        repeated.stride = (repeat & 0xffff) * (along_k ? width_ : kFractalRows);
    }

    bool is_empty() const {
        return across_.size * down_.size * taps() * channels_ * rows.count() * columns.count() == 0;
    }

    bool check(CubeCall& call) const {
        // The channels past the last whole group are packed, 4 or more to a place.
        const uint64_t rest = channels_ % width_;
        if (rest % 4 != 0 || (rest & (rest - 1)) != 0) {
            call.fail(rule::kMisaligned,
                      format("%s has a channelSize of %lu, which leaves %lu past a multiple of %lu",
                             call.name, channels_, rest, width_),
                      "pad the channels, so that 0, 4, 8, 16 or 32 are left");
            return false;
        }
        const bool reaches_right = columns.start + columns.extent >= channels_ * taps();
        const bool reaches_bottom = rows.start + rows.extent >= places();
        return call.within("l1H", down_.size, kMaxSide) &&
               call.within("l1W", across_.size, kMaxSide) &&
               call.within("mStartPt", rows.start, kMaxSide) &&
               call.within("strideH", down_.stride, kMaxStride) &&
               call.within("strideW", across_.stride, kMaxStride) &&
               call.is_multiple("kStartPt", columns.start, width_) &&
               (reaches_right || call.is_multiple("kExtension", columns.extent, width_)) &&
               (reaches_bottom || bits_ == 32 ||
                call.is_multiple("mExtension", rows.extent, kFractalRows));
    }

    // Fills in the padding of an Nz matrix with `staged_rows` rows, and lists the rest.
    std::vector<Piece> plan(Staged& staged, uint64_t staged_rows) const {
        staged.mark_unwritten(0, staged.bytes.size());
        std::vector<Piece> pieces;
        const uint64_t whole = channels_ / width_ * width_, area = down_.size * across_.size;
        const uint64_t per_row = across_.places(), places = this->places();
        for (uint64_t column = 0, depth; column < columns.count(); column += depth) {
            const uint64_t k = columns.at(column);
            if (k >= channels_ * taps()) break;
            const uint64_t group = std::min(k / (width_ * taps()) * width_, whole);
            depth = std::min(width_, channels_ - group);
            const uint64_t tap = (k - group * taps()) / depth, bytes = depth * bits_ / 8;
            const uint64_t top =
                column / width_ * staged_rows * kRowBytes + column % width_ * bits_ / 8;
            for (uint64_t row = 0; row < rows.count(); ++row) {
                const uint64_t m = rows.at(row), to = top + row * kRowBytes;
                if (m >= places) continue;
                if (checking()) std::memset(&staged.unwritten[to], 0, bytes);
                const uint64_t y = down_.at(m / per_row, tap / across_.filter);
                const uint64_t x = across_.at(m % per_row, tap % across_.filter);
                if (y >= down_.size || x >= across_.size) {
                    pad(&staged.bytes[to], bytes);
                    continue;
                }
                add(pieces, {group * area * bits_ / 8 + (y * across_.size + x) * bytes, to, bytes});
            }
        }
        return pieces;
    }

    Span rows, columns;

private:
    uint64_t taps() const { return across_.filter * down_.filter; }
    uint64_t places() const { return across_.places() * down_.places(); }

    void pad(uint8_t* to, uint64_t bytes) const {
        const uint64_t value = cube_register(CubeRegister::kFeaturePad);
        for (uint64_t at = 0; at < bytes; ++at)
            to[at] = bits_ == 4 ? (value & 15) * 0x11 : value >> at * 8 % bits_;
    }

    static void add(std::vector<Piece>& pieces, const Piece& piece) {
        Piece* last = pieces.empty() ? nullptr : &pieces.back();
        if (last && last->from + last->bytes == piece.from && last->to + last->bytes == piece.to) {
            last->bytes += piece.bytes;
        } else {
            pieces.push_back(piece);
        }
    }

    const uint64_t bits_, width_, channels_;
    Axis across_, down_;
};

bool check_type(CubeCall& call, uint32_t element_bits, bool transposes) {
    const uint32_t fewest = chip().is_950() ? 8 : transposes ? 16 : 4;
    if (element_bits >= fewest && element_bits <= 32) return true;
    call.fail(rule::kUnsupportedType,
              format("a 3D load on the %s does not %s elements of %u bits", chip().name.c_str(),
                     transposes ? "transpose" : "take", element_bits),
              "use a 2D load, or LoadDataWithTranspose");
    return false;
}

}  // namespace

void unfold_to_fractals(const char* name, const AscendC::TBuffAddr& target,
                        const AscendC::TBuffAddr& source, const Unfolding& given,
                        uint32_t element_bits) {
    CubeCall call(name);
    if (call.is_skipped()) return;
    const Store store = store_of(target) == Store::kL0B ? Store::kL0B : Store::kL0A;
    const bool transposes = given.transposes || store == Store::kL0B;
    if ((given.stride == Unfolding::kOfRegisterOn950Only &&
         !call.needs_950(name, "use LoadData")) ||
        !check_type(call, element_bits, transposes))
        return;
    const Unfolder unfolder(given, element_bits);
    if (unfolder.is_empty() || !unfolder.check(call)) return;
    const uint64_t m = unfolder.rows.count(), k = unfolder.columns.count();
    const bool is_zz = store == Store::kL0A && !chip().is_950();
    refuse_if(is_zz && !transposes && unfolder.columns.repeats > 1 && m > kFractalRows,
              "a 910B's 3D load that repeats along K, of more than 16 rows");

    const uint64_t width = fractal_width(element_bits), square = std::max(width, kFractalRows);
    const uint64_t down = units_for(transposes ? k : m, kFractalRows);
    const uint64_t across = units_for(transposes ? m : k, width);
    uint64_t stride = down;
    if (is_zz) {
        stride = transposes ? units_for(m, square) * square / width : across;
    } else if (chip().is_950()) {
        stride = given.stride == Unfolding::kOfExtent
                     ? units_for(given.transposes ? given.k_extent : given.m_extent, kFractalRows)
                     : cube_register(CubeRegister::kUnfoldRepeat) >> 32 & 0xffff;
    }
    Runs to{is_zz ? down : across, (is_zz ? across : down) * kFractalBytes, stride * kFractalBytes};
    if (!call.within("this many fractals", down * across, capacity_of(store) / kFractalBytes))
        return;
    to.address = call.locate(target, store, to.extent(), kFractalBytes);

    const PipeTurn turn(kMte1);
    if (!turn) return;
    const uint64_t rows = units_for(m, square) * square, columns = units_for(k, square) * square;
    Staged staged(rows * columns * element_bits / 8);
    const std::vector<Piece> pieces = unfolder.plan(staged, rows);
    uint64_t end = 0;
    for (const Piece& piece : pieces) end = std::max(end, piece.from + piece.bytes);
    const uint64_t map = call.locate(source, Store::kL1, end, kRowBytes);
    if (to.address == 0 || map == 0) return;

    Operation operation(call, kMte1);
    for (const Piece& piece : pieces)
        staged.load(call, operation, {1, piece.bytes, 0, map + piece.from}, piece.to);
    if (transposes) staged = staged.transposed(rows, element_bits);
    const uint64_t staged_down = (transposes ? columns : rows) / kFractalRows;
    const auto in_order = [&](uint8_t* target, const uint8_t* source) {
        for (uint64_t at = 0; at < down * across; ++at) {
            const uint64_t row = is_zz ? at / across : at % down;
            const uint64_t column = is_zz ? at % across : at / down;
            std::memcpy(target + at * kFractalBytes,
                        source + (column * staged_down + row) * kFractalBytes, kFractalBytes);
        }
    };
    staged.rearranged(down * across * kFractalBytes, in_order).store(call, operation, to);
}

}  // namespace shmemtest::model
