// A list of tensors in global memory. Its first word is the offset in bytes of their addresses.
// Each tensor then has a word with its number of dimensions and its index, and a word for each
// dimension.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

template <class T>
class TensorDesc {
public:
    MODEL_INLINE void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
    MODEL_INLINE uint64_t GetDim() const { return dimensions_; }
    MODEL_INLINE uint64_t GetIndex() const { return index_; }
    MODEL_INLINE uint64_t GetShape(uint32_t offset) const { return shape_[offset]; }
    MODEL_INLINE __gm__ T* GetDataPtr() const { return (__gm__ T*)address_; }
    MODEL_INLINE GlobalTensor<T> GetDataObj() const {
        uint64_t bytes = sizeof(T);
        for (uint32_t index = 0; index < dimensions_; ++index) bytes *= shape_[index];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(GetDataPtr(), bytes);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint64_t* shape_ = nullptr;
    uint64_t address_ = 0;
    uint32_t dimensions_ = 0, index_ = 0;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    MODEL_INLINE ListTensorDesc(__gm__ void* data, uint32_t = ~0u, uint32_t = ~0u) { Init(data); }

    MODEL_INLINE void Init(__gm__ void* data, uint32_t = ~0u, uint32_t = ~0u) {
        words_.SetGlobalBuffer((__gm__ uint64_t*)data);
        addresses_ = words_.GetValue(0) / sizeof(uint64_t);
        const uint64_t first = words_.GetValue(1);
        dimensions_ = first;
        // The first tensor's index is either the count, or 0.
        count_ =
            first >> 32 ? first >> 32 : (words_.GetValue(addresses_ - entry_words()) >> 32) + 1;
    }
    MODEL_INLINE uint32_t GetSize() const { return count_; }
    template <class T>
    MODEL_INLINE __gm__ T* GetDataPtr(uint32_t index) const {
        return (__gm__ T*)words_.GetValue(addresses_ + index);
    }
    template <class T>
    MODEL_INLINE void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        desc.address_ = words_.GetValue(addresses_ + index);
        desc.dimensions_ = dimensions_;
        desc.index_ = index;
        for (uint32_t axis = 0; axis < dimensions_; ++axis)
            desc.shape_[axis] = words_.GetValue(2 + index * entry_words() + axis);
    }

private:
    MODEL_INLINE uint32_t entry_words() const { return 1 + (dimensions_ ? dimensions_ : 1); }

    GlobalTensor<uint64_t> words_;
    uint64_t addresses_ = 0;
    uint32_t dimensions_ = 0, count_ = 0;
};

}  // namespace AscendC
