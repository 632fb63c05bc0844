// Conversions that multiply by a scale which SetDeqScale has left in a register.
#pragma once

#include "ascendc/queue.h"
#include "ascendc/vector.h"

namespace AscendC {

constexpr int32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    VdeqInfo() = default;
    VdeqInfo(const float scales[16], const int16_t offsets[16], const bool signs[16]) {
        for (int index = 0; index < 16; ++index) {
            vdeqScale[index] = scales[index];
            vdeqOffset[index] = offsets[index];
            vdeqSignMode[index] = signs[index];
        }
    }

    float vdeqScale[16] = {};
    int16_t vdeqOffset[16] = {};
    bool vdeqSignMode[16] = {};
};

}  // namespace AscendC

namespace shmemtest::model {

MODEL_INLINE uint64_t scale_word(float scale, int16_t offset, bool is_signed) {
    return __builtin_bit_cast(uint32_t, scale) | uint64_t(offset & 511) << 37 |
           uint64_t{is_signed} << 46;
}

// The register holds a half, a scale_word, or the offset in UB of 16 such words.
MODEL_API void set_scale_register(uint64_t value);
MODEL_API void vector_dequantise(const Step& step, bool by_table, bool to_high_half, Extent extent,
                                 const Strided& to, const Strided& from);

}  // namespace shmemtest::model

namespace AscendC {

MODEL_INLINE void SetDeqScale(const half& scale) {
    shmemtest::model::set_scale_register(__builtin_bit_cast(uint16_t, scale));
}

MODEL_INLINE void SetDeqScale(float scale, int16_t offset, bool signMode) {
    shmemtest::model::set_scale_register(shmemtest::model::scale_word(scale, offset, signMode));
}

template <class T>
MODEL_INLINE void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info) {
    for (int index = 0; index < VDEQ_TENSOR_SIZE; ++index) {
        vdeq.SetValue(index,
                      shmemtest::model::scale_word(info.vdeqScale[index], info.vdeqOffset[index],
                                                   info.vdeqSignMode[index]));
    }
    shmemtest::model::order<HardEvent::S_V>();
    shmemtest::model::set_scale_register(vdeq.address_.bufferAddr);
}

#define MODEL_STEP(Name)                                                                  \
    {#Name, shmemtest::model::Formula::kCast, shmemtest::model::element_of<T>(), nullptr, \
     shmemtest::model::element_of<U>()}
#define MODEL_DEQUANTISE(Name)                                                                     \
    template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                       \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) { \
        shmemtest::model::vector_dequantise(MODEL_STEP(Name), isVecDeq, halfBlock,                 \
                                            {nullptr, count}, {&dst.address_}, {&src.address_});   \
    }                                                                                              \
    template <class T, class U, bool isSetMask = true, bool isVecDeq = true,                       \
              bool halfBlock = true>                                                               \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src,                   \
                           shmemtest::model::Mask mask, uint8_t repeatTime,                        \
                           const UnaryRepeatParams& params) {                                      \
        mask = mask.used_if(isSetMask);                                                            \
        shmemtest::model::vector_dequantise(MODEL_STEP(Name), isVecDeq, halfBlock,                 \
                                            {&mask, repeatTime}, MODEL_TARGET,                     \
                                            MODEL_SOURCE(&src.address_, src));                     \
    }
MODEL_DEQUANTISE(CastDequant)
MODEL_DEQUANTISE(CastDeq)
#undef MODEL_DEQUANTISE
#undef MODEL_STEP

}  // namespace AscendC
