// The 950's vector registers, and the options of the calls that work on them.
#pragma once

#include "ascendc/reduce.h"

namespace AscendC::Reg {

constexpr uint32_t kRegisterBytes = 256;

template <class T>
struct RegTensor {
    using ActualT = T;
    alignas(8) uint8_t bytes[kRegisterBytes];
};

// One bit for each byte. An element takes part if the bit of its first byte is set.
struct MaskReg {
    bool has(uint32_t byte) const { return bits[byte / 64] >> byte % 64 & 1; }

    uint64_t bits[4];
};

// The end of an unaligned store, which waits here for the rest of its 32-byte block.
struct UnalignReg {
    uint8_t bytes[32];
    uint32_t count = 0;
};
using UnalignRegForStore = UnalignReg;

struct AddrReg {
    uint32_t bytes;
};

enum class MaskPattern {
    ALL,
    ALLF = -1,
    VL1 = 1,
    VL2,
    VL3,
    VL4,
    VL8 = 8,
    VL16 = 16,
    VL32 = 32,
    VL64 = 64,
    VL128 = 128
};
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN, NO_SAT, SAT };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};

// In both, the low four bits of a value are the bytes in an element, and the rest is the kind.
enum class LoadDist {
    DIST_NORM = 0x01,
    DIST_BRC_B8 = 0x11,
    DIST_BRC_B16 = 0x12,
    DIST_BRC_B32 = 0x14,
    DIST_US_B8 = 0x21,
    DIST_US_B16 = 0x22,
    DIST_UNPACK_B8 = 0x31,
    DIST_UNPACK_B16 = 0x32,
    DIST_UNPACK_B32 = 0x34,
    DIST_UNPACK4_B8 = 0x41,
    DIST_E2B_B16 = 0x52,
    DIST_E2B_B32 = 0x54,
    DIST_DINTLV_B8 = 0x61,
    DIST_DINTLV_B16 = 0x62,
    DIST_DINTLV_B32 = 0x64,
};

enum class StoreDist {
    DIST_NORM = 0x00,
    DIST_NORM_B8 = 0x01,
    DIST_NORM_B16 = 0x02,
    DIST_NORM_B32 = 0x04,
    DIST_FIRST_ELEMENT_B8 = 0x11,
    DIST_FIRST_ELEMENT_B16 = 0x12,
    DIST_FIRST_ELEMENT_B32 = 0x14,
    DIST_PACK_B16 = 0x22,
    DIST_PACK_B32 = 0x24,
    DIST_PACK_B64 = 0x28,
    DIST_PACK4_B32 = 0x34,
};

}  // namespace AscendC::Reg

namespace AscendC {
namespace MicroAPI = Reg;
}

namespace shmemtest::model {

using AscendC::Reg::MaskReg;

// An element of a register: one that vector calls take, or a kind of fp8.
struct RegElement {
    Element element;
    int exponent_bits = 0;
};

template <class T>
constexpr RegElement reg_element_of() {
    if constexpr (std::is_same_v<T, fp8_e4m3fn_t> || std::is_same_v<T, fp8_e5m2_t>) {
        return {Element::kUint8, std::is_same_v<T, fp8_e5m2_t> ? 5 : 4};
    } else {
        return {element_of<T>()};
    }
}

// These touch only registers.
MODEL_API MaskReg first_lanes(uint32_t count, uint32_t width);
MODEL_API void reg_evaluate(const Step& step, void* to, const void* left, const void* right,
                            const MaskReg& mask, AscendC::Reg::MaskMergeMode merge);
MODEL_API void reg_cast(RegElement to_element, void* to, RegElement from_element, const void* from,
                        const AscendC::Reg::CastTrait& trait, const MaskReg& mask);
MODEL_API MaskReg reg_compare(Element element, AscendC::CMPMODE mode, const void* left,
                              const void* right, const MaskReg& mask);
MODEL_API void reg_select(uint32_t width, void* to, const void* left, const void* right,
                          const MaskReg& mask);
MODEL_API void reg_weave(uint32_t width, bool apart, void* to_low, void* to_high, const void* left,
                         const void* right);
// Folds each `span` bytes, and puts the results side by side.
MODEL_API void reg_reduce(const Step& step, uint32_t span, void* to, const void* from,
                          const MaskReg& mask);

// These are operations on the vector pipe. An address is an offset in UB.
MODEL_API void reg_load(AscendC::Reg::LoadDist how, void* to, void* second, uint32_t address);
MODEL_API void reg_store(AscendC::Reg::StoreDist how, uint32_t width, uint32_t address,
                         const void* from, const MaskReg& mask);
// With no `from`, stores what the last call left over.
MODEL_API void reg_store_unaligned(uint32_t address, const void* from, uint32_t bytes,
                                   AscendC::Reg::UnalignReg& rest);

}  // namespace shmemtest::model
