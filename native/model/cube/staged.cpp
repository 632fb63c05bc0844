#include "cube/staged.h"

#include <cstring>

namespace shmemtest::model {
namespace {

// Calls move(to, from) with the indices of each element.
template <uint64_t kBits, class Move>
void for_each_mirrored(uint64_t rows, uint64_t columns, Move move) {
    constexpr uint64_t kWidth = kRowBytes * 8 / kBits;
    uint64_t from = 0;
    for (uint64_t left = 0; left < columns; left += kWidth) {
        for (uint64_t row = 0; row < rows; ++row) {
            const uint64_t first = (row / kWidth * columns + left) * kWidth + row % kWidth;
            for (uint64_t column = 0; column < kWidth; ++column)
                move(first + column * kWidth, from++);
        }
    }
}

template <class T>
void transpose(uint8_t* target, const uint8_t* source, uint64_t rows, uint64_t columns) {
    for_each_mirrored<8 * sizeof(T)>(rows, columns, [&](uint64_t to, uint64_t from) {
        reinterpret_cast<T*>(target)[to] = reinterpret_cast<const T*>(source)[from];
    });
}

void transpose_nibbles(uint8_t* target, const uint8_t* source, uint64_t rows, uint64_t columns) {
    for_each_mirrored<4>(rows, columns, [&](uint64_t to, uint64_t from) {
        target[to / 2] |= (source[from / 2] >> from % 2 * 4 & 15) << to % 2 * 4;
    });
}

Holes holes_in(const uint8_t* marks, uint64_t length) {
    Holes holes;
    for (uint64_t at = 0; at < length; ++at) {
        if (marks[at] == 0) continue;
        if (at == 0 || marks[at - 1] == 0) holes.push_back({at, 0});
        ++holes.back().bytes;
    }
    return holes;
}

}  // namespace

void Staged::load(CubeCall& call, Operation& operation, const Runs& source, uint64_t offset) {
    const Runs from = source.joined();
    for (uint64_t index = 0; index < from.count; ++index, offset += from.bytes) {
        for (const Hole& hole : call.read_padded(operation, from.start(index), from.bytes))
            mark_unwritten(offset + hole.offset, hole.bytes);
        std::memcpy(&bytes[offset], pointer_to(from.start(index)), from.bytes);
    }
}

void Staged::store(CubeCall& call, Operation& operation, const Runs& target) const {
    const Runs to = target.joined();
    for (uint64_t index = 0; index < to.count; ++index) {
        operation.write(to.start(index), to.bytes);
        std::memcpy(pointer_to(to.start(index)), &bytes[index * to.bytes], to.bytes);
        if (!unwritten.empty())
            call.leave_unwritten(to.start(index), holes_in(&unwritten[index * to.bytes], to.bytes));
    }
}

void Staged::mark_unwritten(uint64_t offset, uint64_t length) {
    if (!checking() || length == 0) return;
    unwritten.resize(bytes.size());
    std::memset(&unwritten[offset], 0xff, length);
}

Staged Staged::transposed(uint64_t rows, uint32_t element_bits) const {
    const uint64_t columns = bytes.size() * 8 / element_bits / rows;
    const auto turn = element_bits == 4    ? transpose_nibbles
                      : element_bits == 8  ? transpose<uint8_t>
                      : element_bits == 16 ? transpose<uint16_t>
                                           : transpose<uint32_t>;
    return rearranged(bytes.size(),
                      [&](uint8_t* to, const uint8_t* from) { turn(to, from, rows, columns); });
}

}  // namespace shmemtest::model
