// Vector operations that move elements about.
#pragma once

#include "ascendc/vector.h"

namespace AscendC {

struct CopyRepeatParams {
    CopyRepeatParams() = default;
    CopyRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint16_t dstRep, uint16_t srcRep)
        : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {}

    uint16_t dstStride = 0;
    uint16_t srcStride = 0;
    uint16_t dstRepeatSize = 8;
    uint16_t srcRepeatSize = 8;
};

struct BrcbRepeatParams {
    BrcbRepeatParams() = default;
    BrcbRepeatParams(uint16_t dstBlk, uint16_t dstRep)
        : dstRepStride(dstRep), dstBlkStride(dstBlk) {}

    uint16_t dstRepStride = 8;
    uint16_t dstBlkStride = 1;
};

struct GatherMaskParams {
    GatherMaskParams() = default;
    GatherMaskParams(uint8_t src0Blk, uint16_t repeats, uint16_t src0Rep, uint8_t src1Rep)
        : src0BlockStride(src0Blk),
          repeatTimes(repeats),
          src0RepeatStride(src0Rep),
          src1RepeatStride(src1Rep) {}

    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

struct GatherRepeatParams {
    GatherRepeatParams() = default;
    GatherRepeatParams(uint8_t dstBlk, uint8_t dstRep)
        : dstRepStride(dstRep), dstBlkStride(dstBlk) {}

    uint16_t dstRepStride = 8;
    uint8_t dstBlkStride = 1;
};

}  // namespace AscendC

namespace shmemtest::model {

MODEL_API void vector_broadcast_to_blocks(Element element, const Strided& to,
                                          const AscendC::TBuffAddr& from, uint32_t repeats);
// Moves elements between `in_order` and the bytes of `scattered` that the offsets name.
MODEL_API void vector_by_offsets(bool scatters, Element element, Extent extent,
                                 const Strided& in_order, const AscendC::TBuffAddr& scattered,
                                 const AscendC::TBuffAddr& offsets, uint32_t base);
MODEL_API void vector_gather_blocks(Element element, Strided to, const AscendC::TBuffAddr& from,
                                    const AscendC::TBuffAddr& offsets, uint32_t repeats);
// The pattern is the tensor's bits or, if there is none, one of the seven built in.
MODEL_API uint64_t vector_gather_by_bits(Element element, const AscendC::TBuffAddr& to,
                                         const AscendC::TBuffAddr& from,
                                         const AscendC::TBuffAddr* bits, uint8_t pattern,
                                         bool is_counter, uint32_t count,
                                         const AscendC::GatherMaskParams& params);
// Each source has `count` elements.
MODEL_API void vector_weave(bool apart, Element element, const AscendC::TBuffAddr& to_low,
                            const AscendC::TBuffAddr& to_high, const AscendC::TBuffAddr& left,
                            const AscendC::TBuffAddr* right, uint32_t count);
MODEL_API void count_up(Element element, Extent extent, const Strided& to, const void* first);
MODEL_API void vector_multiply_wide(Element element, const AscendC::TBuffAddr& to_low,
                                    const AscendC::TBuffAddr& to_high,
                                    const AscendC::TBuffAddr& left, const AscendC::TBuffAddr& right,
                                    uint32_t count);

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_ELEMENT shmemtest::model::element_of<T>()

template <class T, bool isSetMask = true>
MODEL_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       shmemtest::model::Mask mask, uint8_t repeatTime,
                       const CopyRepeatParams& params) {
    using namespace shmemtest::model;
    vector_by_mask({"Copy", Formula::kCopy, MODEL_ELEMENT}, mask.used_if(isSetMask), repeatTime,
                   {&dst.address_, params.dstStride, params.dstRepeatSize},
                   {&src.address_, params.srcStride, params.srcRepeatSize});
}

template <class T, bool isSetMask = true>
MODEL_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    using namespace shmemtest::model;
    vector_by_count({"Copy", Formula::kCopy, MODEL_ELEMENT}, count, dst.address_, &src.address_);
}

template <class T>
MODEL_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime,
                       const BrcbRepeatParams& params) {
    shmemtest::model::vector_broadcast_to_blocks(MODEL_ELEMENT, MODEL_TARGET, src.address_,
                                                 repeatTime);
}

#define MODEL_BY_OFFSETS(Name, scatters, in_order, scattered)                                     \
    template <class T>                                                                            \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                           const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count) { \
        shmemtest::model::vector_by_offsets(scatters, MODEL_ELEMENT, {nullptr, count},            \
                                            {&in_order.address_}, scattered.address_,             \
                                            offsets.address_, base);                              \
    }                                                                                             \
    template <class T>                                                                            \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                           const LocalTensor<uint32_t>& offsets, uint32_t base,                   \
                           shmemtest::model::Mask mask, uint8_t repeatTime,                       \
                           uint16_t repeatStride) {                                               \
        shmemtest::model::vector_by_offsets(scatters, MODEL_ELEMENT, {&mask, repeatTime},         \
                                            {&in_order.address_, 1, repeatStride},                \
                                            scattered.address_, offsets.address_, base);          \
    }
MODEL_BY_OFFSETS(Gather, false, dst, src)
MODEL_BY_OFFSETS(Scatter, true, src, dst)
#undef MODEL_BY_OFFSETS

template <class T>
MODEL_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint32_t>& offset, uint8_t repeatTime,
                          const GatherRepeatParams& params) {
    shmemtest::model::vector_gather_blocks(MODEL_ELEMENT, MODEL_TARGET, src.address_,
                                           offset.address_, repeatTime);
}

template <class T, class U>
MODEL_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                             const LocalTensor<U>& src1Pattern, bool reduceMode, uint32_t mask,
                             const GatherMaskParams& params, uint64_t& rsvdCnt) {
    rsvdCnt =
        shmemtest::model::vector_gather_by_bits(MODEL_ELEMENT, dst.address_, src0.address_,
                                                &src1Pattern.address_, 0, reduceMode, mask, params);
}

template <class T>
MODEL_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                             uint8_t src1Pattern, bool reduceMode, uint32_t mask,
                             const GatherMaskParams& params, uint64_t& rsvdCnt) {
    rsvdCnt = shmemtest::model::vector_gather_by_bits(
        MODEL_ELEMENT, dst.address_, src0.address_, nullptr, src1Pattern, reduceMode, mask, params);
}

#define MODEL_TWO_BY_TWO(Name, ...)                                                \
    template <class T>                                                             \
    MODEL_INLINE void Name(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, \
                           const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                           int32_t count) {                                        \
        shmemtest::model::__VA_ARGS__;                                             \
    }
MODEL_TWO_BY_TWO(Interleave, vector_weave(false, MODEL_ELEMENT, dst0.address_, dst1.address_,
                                          src0.address_, &src1.address_, count))
MODEL_TWO_BY_TWO(DeInterleave, vector_weave(true, MODEL_ELEMENT, dst0.address_, dst1.address_,
                                            src0.address_, &src1.address_, count))
MODEL_TWO_BY_TWO(Mull, vector_multiply_wide(MODEL_ELEMENT, dst0.address_, dst1.address_,
                                            src0.address_, src1.address_, count))
#undef MODEL_TWO_BY_TWO

template <class T>
MODEL_INLINE void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                               const LocalTensor<T>& src, int32_t srcCount) {
    shmemtest::model::vector_weave(true, MODEL_ELEMENT, dst0.address_, dst1.address_, src.address_,
                                   nullptr, srcCount);
}

template <class T>
MODEL_INLINE void CreateVecIndex(const LocalTensor<T>& dst, const T& firstValue, uint32_t count) {
    shmemtest::model::count_up(MODEL_ELEMENT, {nullptr, count}, {&dst.address_}, &firstValue);
}

template <class T>
MODEL_INLINE void CreateVecIndex(const LocalTensor<T>& dst, const T& firstValue,
                                 shmemtest::model::Mask mask, uint8_t repeatTime,
                                 uint16_t dstBlkStride, uint8_t dstRepStride) {
    shmemtest::model::count_up(MODEL_ELEMENT, {&mask, repeatTime},
                               {&dst.address_, dstBlkStride, dstRepStride}, &firstValue);
}

#undef MODEL_ELEMENT

}  // namespace AscendC
