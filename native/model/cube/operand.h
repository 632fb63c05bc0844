// One side of a product: where its fractals lie in L0A or L0B, and which of its rows were loaded.
#pragma once

#include "cube/cube_call.h"
#include "cube/product.h"

namespace shmemtest::model {

class MatrixOperand {
public:
    MatrixOperand(CubeCall& call, const Product& product, Store store);

    // Returns which rows hold bytes that were never written. If all do, no result can be right.
    std::vector<bool> read(Operation& operation);

    // A sparse operand is the sum of two dense ones. Each is valid until the next is asked for.
    int terms() const { return indices_ ? 2 : 1; }
    FractalMatrix matrix(int term);

    bool is_usable;

private:
    uint64_t scale_bytes() const;
    // The row that a byte belongs to, or `rows_` if it is padding.
    uint64_t row_of(uint64_t offset) const;
    FractalMatrix spread_vector();
    FractalMatrix spread_sparse(int term);

    CubeCall& call_;
    uint64_t rows_;
    uint64_t depth_bytes_;
    bool is_vector_;  // GEMV: one row, with no fractals.
    Runs runs_;
    FractalMatrix matrix_;
    const uint8_t* indices_ = nullptr;
    std::vector<uint8_t> spread_;
};

}  // namespace shmemtest::model
