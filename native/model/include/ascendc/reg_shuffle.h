// The calls that move elements about within and between vector registers, masks included.
#pragma once

#include "ascendc/reg_types.h"

namespace shmemtest::model {

enum class Shuffle : uint8_t {
    kSelect,
    kInterleave,
    kDeInterleave,
    kPackLow,
    kPackHigh,
    kUnpackLow,
    kUnpackHigh,
    kFirstToAll,
    kByIndex,
    kSqueeze,
    kSqueezeAndCount,
    kCountPicked,
};

// Elements have `width` bytes or, if that is 0, the size of the target's.
MODEL_API void reg_shuffle(const char* name, Shuffle how, Vector to, Vector left, Vector right,
                           Vector mask, Vector second_to = {}, uint32_t width = 0);

}  // namespace shmemtest::model

namespace AscendC::Reg {

#define MODEL_SHUFFLE(Name, ...)      \
    using namespace shmemtest::model; \
    reg_shuffle("Reg::" #Name, __VA_ARGS__)

#define MODEL_SELECT(Name)                                                              \
    template <class = void, class R>                                                    \
    MODEL_INLINE void Name(R& dst, const R& src0, const R& src1, const MaskReg& mask) { \
        MODEL_SHUFFLE(Name, Shuffle::kSelect, dst, src0, src1, mask);                   \
    }
// Masks move in groups of as many bits as T has bytes.
#define MODEL_WEAVE(Name, how)                                               \
    template <class T = DefaultType, class R>                                \
    MODEL_INLINE void Name(R& dst0, R& dst1, const R& src0, const R& src1) { \
        MODEL_SHUFFLE(Name, Shuffle::how, dst0, src0, src1, {}, dst1,        \
                      std::is_same_v<R, MaskReg> ? sizeof(T) : 0);           \
    }
#define MODEL_PACK(Name, how)                                                                     \
    template <class = void, class = void, HighLowPart part = HighLowPart::LOWEST, class R,        \
              class S>                                                                            \
    MODEL_INLINE void Name(R& dst, const S& src) {                                                \
        MODEL_SHUFFLE(Name, part == HighLowPart::LOWEST ? Shuffle::how##Low : Shuffle::how##High, \
                      dst, src, {}, {});                                                          \
    }
#define MODEL_PACK_MASK(Name, how, width)                                                         \
    template <HighLowPart part = HighLowPart::LOWEST>                                             \
    MODEL_INLINE void Name(MaskReg& dst, const MaskReg& src) {                                    \
        MODEL_SHUFFLE(Name, part == HighLowPart::LOWEST ? Shuffle::how##Low : Shuffle::how##High, \
                      dst, src, {}, {}, {}, width);                                               \
    }
#define MODEL_SQUEEZE(Name, Inverse)                                                            \
    template <class = void, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class R>       \
    MODEL_INLINE void Name(R& dst, const R& src, const MaskReg& mask) {                         \
        MODEL_SHUFFLE(                                                                          \
            Name,                                                                               \
            store == GatherMaskMode::STORE_REG ? Shuffle::kSqueezeAndCount : Shuffle::kSqueeze, \
            dst, src, {}, mask);                                                                \
    }                                                                                           \
    template <class = void, class R>                                                            \
    MODEL_INLINE void Inverse(R& dst, const MaskReg& mask) {                                    \
        MODEL_SHUFFLE(Inverse, Shuffle::kCountPicked, dst, {}, {}, mask);                       \
    }

MODEL_SELECT(Select)
MODEL_SELECT(MaskSel)
MODEL_WEAVE(Interleave, kInterleave)
MODEL_WEAVE(DeInterleave, kDeInterleave)
MODEL_WEAVE(MaskInterleave, kInterleave)
MODEL_WEAVE(MaskDeInterleave, kDeInterleave)
MODEL_PACK(Pack, kPack)
MODEL_PACK(UnPack, kUnpack)
MODEL_PACK_MASK(Pack, kPack, 1)
MODEL_PACK_MASK(UnPack, kUnpack, 2)
MODEL_PACK_MASK(MaskPack, kPack, 1)
MODEL_PACK_MASK(MaskUnPack, kUnpack, 2)
MODEL_SQUEEZE(Squeeze, Unsqueeze)
MODEL_SQUEEZE(GatherMask, PrefixSum)

template <class = void, class = void, class R, class S>
MODEL_INLINE void Gather(R& dst, const R& src, const S& index) {
    static_assert(sizeof(typename R::ActualT) == sizeof(typename S::ActualT),
                  "the registers' elements must be of one size");
    MODEL_SHUFFLE(Gather, Shuffle::kByIndex, dst, src, index, {});
}

#undef MODEL_SQUEEZE
#undef MODEL_PACK_MASK
#undef MODEL_PACK
#undef MODEL_WEAVE
#undef MODEL_SELECT
#undef MODEL_SHUFFLE

}  // namespace AscendC::Reg
