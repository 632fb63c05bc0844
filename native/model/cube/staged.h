// Bytes on their way through a call that rearranges them, and which of them were never written.
#pragma once

#include "cube/cube_call.h"

namespace shmemtest::model {

class Staged {
public:
    explicit Staged(uint64_t size = 0) : bytes(size) {}

    // Reads runs on chip, end to end, from `offset` on.
    void load(CubeCall& call, Operation& operation, const Runs& from, uint64_t offset = 0);
    // Writes all the bytes to the runs.
    void store(CubeCall& call, Operation& operation, const Runs& to) const;
    void mark_unwritten(uint64_t offset, uint64_t length);

    // Calls move(to, from), which must only copy, on the bytes and again on their marks.
    template <class Move>
    Staged rearranged(uint64_t size, Move move) const {
        Staged result(size);
        move(result.bytes.data(), bytes.data());
        if (unwritten.empty()) return result;
        result.unwritten.resize(size);
        move(result.unwritten.data(), unwritten.data());
        return result;
    }
    // Of a matrix in Nz, whose sides are multiples of both 16 and a fractal's width.
    Staged transposed(uint64_t rows, uint32_t element_bits) const;

    std::vector<uint8_t> bytes;
    std::vector<uint8_t> unwritten;  // Not 0 for each such byte. Empty if there is none.
};

}  // namespace shmemtest::model
