// The cube core's instructions. Ascend C's calls and the asc_ calls are both made of these, and
// pass the name that a finding should use.
#pragma once

#include "ascendc/cube_params.h"
#include "ascendc/fixpipe_params.h"
#include "ascendc/tensor.h"

namespace shmemtest::model {

// Settings that outlast a call, packed as on the chip. Fields are listed from bit 0.
enum class CubeRegister : uint8_t {
    kNzStrides,       // 16 bits each: matrices, and the strides of a row, a column and a matrix.
    kResultMatrices,  // How many (16), their stride in L0C (16) and in the target (32).
    kResultRows,      // From bit 48, the stride of L0C's rows when they are stored as columns.
    kQuantScalar,
    kQuantTable,    // Its offset in the Fixpipe's table memory.
    kFeatureMap,    // Width (16), height (16), and four paddings (8 each).
    kFeatureMapB,   // The same, for a load with fMatrixCtrl.
    kFeaturePad,    // What a 3D load pads with.
    kUnfoldRepeat,  // Stride (16), times (8), mode (8), and the target's stride (16).
    kCopyPad,       // What an asc_ copy pads with.
    kModes,         // The bits below.
    kCount,
};

// Bits of the core's control register that change a product.
constexpr uint64_t kFp8IsHifloat8 = uint64_t{1} << 45;
constexpr uint64_t kHf32 = uint64_t{1} << 46;
constexpr uint64_t kHf32TiesToZero = uint64_t{1} << 47;

MODEL_API void set_cube_register(CubeRegister which, uint64_t value);
MODEL_API uint64_t cube_register(CubeRegister which);

MODEL_INLINE void set_cube_mode(uint64_t bit, bool is_on) {
    const uint64_t others = cube_register(CubeRegister::kModes) & ~bit;
    set_cube_register(CubeRegister::kModes, is_on ? others | bit : others);
}

// One end of a move: on chip, or in global memory.
struct MoveEnd {
    AscendC::TBuffAddr tensor;
    bool is_global = false;
    const void* global = nullptr;
};

template <class T>
MODEL_INLINE MoveEnd end_of(const AscendC::LocalTensor<T>& tensor) {
    return {tensor.address_};
}
template <class T>
MODEL_INLINE MoveEnd end_of(const AscendC::GlobalTensor<T>& tensor) {
    return {{}, true, tensor.address_};
}

// A pointer to on-chip memory is an offset.
MODEL_INLINE AscendC::TBuffAddr placed(AscendC::TPosition position, uint64_t offset) {
    return {0, static_cast<uint32_t>(offset), nullptr, static_cast<uint8_t>(position), 0};
}

template <class T>
MODEL_INLINE uint64_t raw_bits(const T& value) {
    uint64_t bits = 0;
    copy_unobserved(&bits, &value, sizeof(T));
    return bits;
}

// With `by_columns`, nValue counts the source's columns, and dValue its rows.
struct FractalCopy {
    AscendC::Nd2NzParams params;
    uint32_t element_bytes;
    bool by_columns;
    bool small_c0;
    bool has_wide_fields = false;  // As the instruction has, unlike Nd2NzParams.
};

MODEL_API void copy_to_fractals(const char* name, const AscendC::TBuffAddr& to, const void* from,
                                const FractalCopy& copy);
MODEL_API void fill_blocks(const char* name, const AscendC::TBuffAddr& to,
                           const AscendC::InitConstValueParams<uint32_t>& params);

MODEL_API void load_fractals(const AscendC::TBuffAddr& to, const MoveEnd& from,
                             const AscendC::LoadData2DParams& params, uint32_t element_bits);
MODEL_API void load_fractals(const char* name, const AscendC::TBuffAddr& to, const MoveEnd& from,
                             const AscendC::LoadData2DParamsV2& params, uint32_t element_bits);
// `operand` is where the scaled elements lie in L0A or L0B.
MODEL_API void load_scale_fractals(const char* name, const AscendC::TBuffAddr& operand,
                                   const AscendC::TBuffAddr& from,
                                   const AscendC::LoadData2DMxParams& params);
MODEL_API void load_sparse_fractals(const AscendC::TBuffAddr& to, const AscendC::TBuffAddr& from,
                                    const AscendC::TBuffAddr& indices,
                                    const AscendC::LoadData2DParams& params);
// With `counts_squares`, startIndex and srcStride count whole squares, and not fractals.
MODEL_API void transpose_fractals(const AscendC::TBuffAddr& to, const AscendC::TBuffAddr& from,
                                  const AscendC::LoadData2dTransposeParamsV2& params,
                                  uint32_t element_bits, bool counts_squares);

// A part of the matrix that has a row for each place of a filter on a feature map.
struct Unfolding {
    uint16_t channels;
    uint16_t k_extent, m_extent, k_start, m_start;
    uint8_t stride_w, stride_h;
    uint32_t filter_w, filter_h;
    uint8_t dilation_w, dilation_h;
    bool transposes;
    bool uses_right_map;
    // Where a 950 takes the target's stride from. A 910B has none.
    enum Stride : uint8_t { kOfExtent, kOfRegister, kOfRegisterOn950Only } stride;
};

MODEL_API void unfold_to_fractals(const char* name, const AscendC::TBuffAddr& to,
                                  const AscendC::TBuffAddr& from, const Unfolding& unfolding,
                                  uint32_t element_bits);

struct CubeOperand {
    AscendC::TBuffAddr tensor;
    Element type;
};

struct Product {
    enum Kind : uint8_t { kPlain, kScaled, kSparse };

    CubeOperand result, left, right;
    Kind kind;
    AscendC::MmadParams params;
    AscendC::TBuffAddr bias = placed(AscendC::TPosition::C2, 0);
};

MODEL_API void mmad(const char* name, const Product& product);

// The number of matrices, their strides and the factor of a scalar quantisation are in registers.
struct ResultMove {
    MoveEnd to;
    Element to_type;
    CubeOperand from;
    AscendC::CO2Layout layout;
    FixpipeFields fields;
    uint8_t relu;
    // Which call made it. That decides the unit of dstStride, and the order on the FIX pipe.
    enum Form : uint8_t { kV220, kArch3510, kDataCopy, kInstruction } form;
    uint8_t dual_target = 0;
    bool sub_block = false;
    const AscendC::TBuffAddr* factors_in_l1 = nullptr;
};

MODEL_API void fixpipe(const char* name, const ResultMove& move);
MODEL_API void clear_unit_flags();

}  // namespace shmemtest::model
