// The 950's vector registers, and the options of the calls that work on them.
#pragma once

#include "ascendc/formula.h"

namespace shmemtest::model {

constexpr uint32_t kRegisterBytes = 256;

// The accesses of its vector function that a value had to wait for.
struct Lineage {
    uint32_t newest_load;
    uint32_t finished_stores;
    uint64_t
        loads;  // The lowest bit stands for the newest load, and each other for the one before.
};

// A mask has a byte here for each of its bits.
struct Register {
    alignas(8) uint8_t bytes[kRegisterBytes];
    uint32_t marks[kRegisterBytes];  // Where each byte came from, for the checker.
    Lineage lineage;
    uint32_t written_in = 0;  // The number of a vector function.
};

// Lives as long as a vector function runs. The build puts one in each function marked __simd_vf__.
MODEL_API void enter_vector_function();
MODEL_API void leave_vector_function();
struct VectorFunction {
    MODEL_INLINE VectorFunction() { enter_vector_function(); }
    MODEL_INLINE ~VectorFunction() { leave_vector_function(); }
};

// A RegTensor or a MaskReg, as the model takes it. Of two registers, the first has the low halves.
struct Vector {
    Vector() = default;
    template <class R, class T = typename R::ActualT>
    MODEL_INLINE Vector(const R& given)
        : registers(const_cast<Register*>(given.reg)),
          element(element_of<T>()),
          count(R::REG_NUM) {}

    Register* registers = nullptr;
    Element element = Element::kUint8;
    uint32_t count = 1;
};

}  // namespace shmemtest::model

namespace AscendC {
enum class SpecialPurposeReg { AR = 74 };
}

namespace AscendC::Reg {

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};
struct DefaultType {};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;
    shmemtest::model::Register reg[REG_NUM];
};

// One bit for each byte. An element takes part if the bit of its first byte is set.
struct MaskReg : RegTensor<uint8_t> {};

// For a store, the end of its data, which waits here for the rest of its 32-byte block.
struct UnalignReg : RegTensor<uint8_t> {
    uint32_t start = 0;
    uint32_t end = 0;
    bool is_prepared = false;  // For a load.
};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

struct AddrReg {
    uint32_t bytes;
};

// A positive value is how many elements.
enum class MaskPattern {
    ALL = 256,
    ALLF = 0,
    VL1,
    VL2,
    VL3,
    VL4,
    VL8 = 8,
    VL16 = 16,
    VL32 = 32,
    VL64 = 64,
    VL128 = 128,
    H = -1,
    Q = -2,
    M3 = -3,
    M4 = -4
};
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class HighLowPart { LOWEST, HIGHEST };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
using AscendC::ReduceType;

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait;

struct DivSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    DivAlgo algo = DivAlgo::INTRINSIC;
};
struct ExpSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    ExpAlgo algo = ExpAlgo::INTRINSIC;
};
using SqrtSpecificMode = DivSpecificMode;
using LnSpecificMode = ExpSpecificMode;
using LogSpecificMode = ExpSpecificMode;
using Log2SpecificMode = ExpSpecificMode;
using Log10SpecificMode = ExpSpecificMode;

// In both, the low byte of a value is the bytes in an element, and the rest is the kind.
enum class LoadDist {
    DIST_NORM = 0x001,
    DIST_BRC_B8 = 0x101,
    DIST_BRC_B16 = 0x102,
    DIST_BRC_B32 = 0x104,
    DIST_BLK = 0x120,
    DIST_US_B8 = 0x201,
    DIST_US_B16 = 0x202,
    DIST_UNPACK_B8 = 0x301,
    DIST_UNPACK_B16 = 0x302,
    DIST_UNPACK_B32 = 0x304,
    DIST_UNPACK4_B8 = 0x401,
    DIST_E2B_B16 = 0x502,
    DIST_E2B_B32 = 0x504,
    DIST_DINTLV_B8 = 0x601,
    DIST_DINTLV_B16 = 0x602,
    DIST_DINTLV_B32 = 0x604,
    DIST_DS_B8 = 0x701,
    DIST_DS_B16 = 0x702,
};

enum class StoreDist {
    DIST_NORM = 0x000,
    DIST_NORM_B8 = 0x001,
    DIST_NORM_B16 = 0x002,
    DIST_NORM_B32 = 0x004,
    DIST_FIRST_ELEMENT_B8 = 0x101,
    DIST_FIRST_ELEMENT_B16 = 0x102,
    DIST_FIRST_ELEMENT_B32 = 0x104,
    DIST_PACK_B16 = 0x202,
    DIST_PACK_B32 = 0x204,
    DIST_PACK_B64 = 0x208,
    DIST_PACK4_B32 = 0x304,
    DIST_INTLV_B8 = 0x401,
    DIST_INTLV_B16 = 0x402,
    DIST_INTLV_B32 = 0x404,
};

}  // namespace AscendC::Reg

namespace AscendC {
namespace MicroAPI = Reg;
}

namespace shmemtest::model {

constexpr uint8_t traits_of(AscendC::Reg::MaskMergeMode mode) {
    return mode == AscendC::Reg::MaskMergeMode::MERGING ? Step::kMerges : 0;
}
template <class SpecificMode>
constexpr uint8_t traits_of(const SpecificMode* mode) {
    return traits_of(mode->mrgMode) | traits_of(mode->algo);
}
constexpr uint8_t traits_of(const AscendC::Reg::CastTrait& trait) {
    using AscendC::Reg::SatMode;
    return traits_of(trait.mrgMode) | (trait.satMode == SatMode::SAT ? Step::kSaturates : 0) |
           (trait.satMode == SatMode::NO_SAT ? Step::kWraps : 0);
}

}  // namespace shmemtest::model
