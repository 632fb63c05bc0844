// The mask register, which says what elements a vector call works on.
#pragma once

#include "model/types.h"

namespace shmemtest::model {

// A call's mask argument: the first so many elements of each repeat, or those whose bits are set.
struct Mask {
    MODEL_INLINE Mask(uint64_t count) : count(count) {}
    template <class T>
    MODEL_INLINE Mask(const T* bits) : bits(bits) {}
    // With isSetMask = false the argument is ignored, and the register stays as it is.
    MODEL_INLINE Mask used_if(bool is_set) const {
        Mask mask = *this;
        mask.is_ignored = !is_set;
        return mask;
    }

    uint64_t count = 0;
    const uint64_t* bits = nullptr;
    bool is_ignored = false;
};

MODEL_API void set_mask_mode(bool is_counter);
MODEL_API void set_mask_words(uint64_t high, uint64_t low);
MODEL_API void set_mask_length(uint64_t length);
// What a call that takes a count leaves in the register.
MODEL_API void reset_mask();

}  // namespace shmemtest::model

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};
constexpr uint64_t FULL_MASK = ~uint64_t{0};

MODEL_INLINE void SetMaskCount() { shmemtest::model::set_mask_mode(true); }
MODEL_INLINE void SetMaskNorm() { shmemtest::model::set_mask_mode(false); }
MODEL_INLINE void ResetMask() { shmemtest::model::set_mask_words(FULL_MASK, FULL_MASK); }

// `mode` only says how to read the argument: SetMaskCount and SetMaskNorm change the mode.
template <class T, MaskMode mode = MaskMode::NORMAL>
MODEL_INLINE void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
    shmemtest::model::set_mask_words(maskHigh, maskLow);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
MODEL_INLINE void SetVectorMask(int32_t len) {
    if constexpr (mode == MaskMode::COUNTER) {
        shmemtest::model::set_mask_words(0, len);
    } else {
        shmemtest::model::set_mask_length(len);
    }
}

}  // namespace AscendC

MODEL_INLINE void set_mask_count() { AscendC::SetMaskCount(); }
MODEL_INLINE void set_mask_norm() { AscendC::SetMaskNorm(); }
MODEL_INLINE void set_vector_mask(uint64_t high, uint64_t low) {
    shmemtest::model::set_mask_words(high, low);
}
