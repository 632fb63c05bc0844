// Hands out on-chip memory without a TPipe.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

// Adds no padding, so a ragged size leaves the next tensor misaligned, as it really does.
template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
public:
    MODEL_INLINE uint32_t GetCurAddr() const { return next_; }

    template <TPosition pos, class T>
    MODEL_INLINE LocalTensor<T> Alloc(uint32_t tileSize) {
        const LocalTensor<T> tensor(pos, next_, tileSize);
        next_ += tensor.GetLength();
        return tensor;
    }
    template <TPosition pos, class T, uint32_t tileSize>
    MODEL_INLINE LocalTensor<T> Alloc() {
        return Alloc<pos, T>(tileSize);
    }
    template <class T>
    MODEL_INLINE LocalTensor<T> Alloc(uint32_t tileSize) {
        return Alloc<kPositions[static_cast<int>(hard)], T>(tileSize);
    }
    template <class T, uint32_t tileSize>
    MODEL_INLINE LocalTensor<T> Alloc() {
        return Alloc<T>(tileSize);
    }

private:
    static_assert(hard != Hardware::GM, "LocalMemAllocator is for on-chip memory");
    static constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                               TPosition::A2, TPosition::B2,       TPosition::CO1,
                                               TPosition::C2, TPosition::C2PIPE2GM};
    uint32_t next_ = 0;
};

}  // namespace AscendC
