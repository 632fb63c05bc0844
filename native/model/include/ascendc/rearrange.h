// Vector operations that move elements about, and those that fuse two steps.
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

}  // namespace AscendC

namespace shmemtest::model {

enum class Fusion : uint8_t { kCopy, kAxpy, kLeakyRelu, kMulAddDst, kAddRelu, kSubRelu };

struct FusedStep {
    const char* name;
    Fusion fusion;
    Element element;
    Element source_element;
    const void* scalar;
};

// Without a mask, `repeats` is a count of elements that lie side by side.
MODEL_API void fuse(const FusedStep& step, const Mask* mask, uint32_t repeats, Strided to,
                    Strided left, Strided right = {});
MODEL_API void broadcast_to_blocks(Element element, const Strided& to,
                                   const AscendC::TBuffAddr& from, uint32_t repeats);
MODEL_API void gather(Element element, const AscendC::TBuffAddr& to, const AscendC::TBuffAddr& from,
                      const AscendC::TBuffAddr& offsets, uint32_t base, uint32_t count);
// The pattern is the tensor's bits or, if there is none, one of the seven built in.
MODEL_API uint64_t gather_by_bits(Element element, const AscendC::TBuffAddr& to,
                                  const AscendC::TBuffAddr& from, const AscendC::TBuffAddr* bits,
                                  uint8_t pattern, bool is_counter, uint32_t count,
                                  const AscendC::GatherMaskParams& params);

}  // namespace shmemtest::model

namespace AscendC {

#define MODEL_FUSED(Name, scalar)                                                 \
    {#Name, shmemtest::model::Fusion::k##Name, shmemtest::model::element_of<T>(), \
     shmemtest::model::element_of<U>(), scalar}

template <class T, bool isSetMask = true, class U = T>
MODEL_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       shmemtest::model::Mask mask, uint8_t repeatTime,
                       const CopyRepeatParams& params) {
    mask = mask.used_if(isSetMask);
    shmemtest::model::fuse(MODEL_FUSED(Copy, nullptr), &mask, repeatTime,
                           {&dst.address_, params.dstStride, params.dstRepeatSize},
                           {&src.address_, params.srcStride, params.srcRepeatSize});
}

template <class T, bool isSetMask = true, class U = T>
MODEL_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    shmemtest::model::fuse(MODEL_FUSED(Copy, nullptr), nullptr, count, {&dst.address_},
                           {&src.address_});
}

// The arguments after the name are the template's parameters, and the type of the sources.
#define MODEL_WITH_SCALAR(Name, Source, ...)                                                     \
    template <__VA_ARGS__>                                                                       \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,            \
                           const Source& scalarValue, const int32_t& count) {                    \
        shmemtest::model::fuse(MODEL_FUSED(Name, &scalarValue), nullptr, count, {&dst.address_}, \
                               {&src.address_});                                                 \
    }                                                                                            \
    template <__VA_ARGS__>                                                                       \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,            \
                           const Source& scalarValue, shmemtest::model::Mask mask,               \
                           uint8_t repeatTime, const UnaryRepeatParams& params) {                \
        mask = mask.used_if(isSetMask);                                                          \
        shmemtest::model::fuse(MODEL_FUSED(Name, &scalarValue), &mask, repeatTime,               \
                               {&dst.address_, params.dstBlkStride, params.dstRepStride},        \
                               {&src.address_, params.srcBlkStride, params.srcRepStride});       \
    }

#define MODEL_BINARY(Name, Source, ...)                                                       \
    template <__VA_ARGS__>                                                                    \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,        \
                           const LocalTensor<Source>& src1, const int32_t& count) {           \
        shmemtest::model::fuse(MODEL_FUSED(Name, nullptr), nullptr, count, {&dst.address_},   \
                               {&src0.address_}, {&src1.address_});                           \
    }                                                                                         \
    template <__VA_ARGS__>                                                                    \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,        \
                           const LocalTensor<Source>& src1, shmemtest::model::Mask mask,      \
                           uint8_t repeatTime, const BinaryRepeatParams& params) {            \
        mask = mask.used_if(isSetMask);                                                       \
        shmemtest::model::fuse(MODEL_FUSED(Name, nullptr), &mask, repeatTime,                 \
                               {&dst.address_, params.dstBlkStride, params.dstRepStride},     \
                               {&src0.address_, params.src0BlkStride, params.src0RepStride},  \
                               {&src1.address_, params.src1BlkStride, params.src1RepStride}); \
    }

MODEL_WITH_SCALAR(Axpy, U, class T, class U, bool isSetMask = true)
MODEL_WITH_SCALAR(LeakyRelu, T, class T, bool isSetMask = true, class U = T)
MODEL_BINARY(MulAddDst, U, class T, class U, bool isSetMask = true)
MODEL_BINARY(AddRelu, T, class T, bool isSetMask = true, class U = T)
MODEL_BINARY(SubRelu, T, class T, bool isSetMask = true, class U = T)
#undef MODEL_BINARY
#undef MODEL_WITH_SCALAR
#undef MODEL_FUSED

template <class T>
MODEL_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime,
                       const BrcbRepeatParams& params) {
    using namespace shmemtest::model;
    broadcast_to_blocks(element_of<T>(), {&dst.address_, params.dstBlkStride, params.dstRepStride},
                        src.address_, repeatTime);
}

template <class T>
MODEL_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseOffset,
                         uint32_t count) {
    using namespace shmemtest::model;
    gather(element_of<T>(), dst.address_, src.address_, srcOffset.address_, srcBaseOffset, count);
}

template <class T, class U>
MODEL_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                             const LocalTensor<U>& src1Pattern, bool reduceMode, uint32_t mask,
                             const GatherMaskParams& params, uint64_t& rsvdCnt) {
    using namespace shmemtest::model;
    rsvdCnt = gather_by_bits(element_of<T>(), dst.address_, src0.address_, &src1Pattern.address_, 0,
                             reduceMode, mask, params);
}

template <class T>
MODEL_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                             uint8_t src1Pattern, bool reduceMode, uint32_t mask,
                             const GatherMaskParams& params, uint64_t& rsvdCnt) {
    using namespace shmemtest::model;
    rsvdCnt = gather_by_bits(element_of<T>(), dst.address_, src0.address_, nullptr, src1Pattern,
                             reduceMode, mask, params);
}

}  // namespace AscendC
