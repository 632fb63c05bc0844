// Views of global and on-chip memory.
#pragma once

#include "ascendc/core.h"
#include "ascendc/narrow_types.h"

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,  // The factors of a quantising Fixpipe.
    C2PIPE2LOCAL,
    MAX,
};
using QuePosition = TPosition;
using TBufHandle = uint8_t*;

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

enum class CacheMode {
    CACHE_MODE_DISABLE,
    CACHE_MODE_NORMAL,
    CACHE_MODE_LAST,
    CACHE_MODE_PERSISTENT = 4
};
enum class CacheRwMode { READ = 1, WRITE, RW };

struct TBuffAddr {
    uint32_t dataLen = 0;
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = 0;
    uint32_t lease = 0;  // Which AllocTensor of its buffer this tensor came from.
};

}  // namespace AscendC

namespace shmemtest::model {

// Each records a scalar access and returns where to make it.
MODEL_API void* local_element(const AscendC::TBuffAddr& tensor, uint64_t offset, uint32_t bytes,
                              bool store);
MODEL_API void* global_element(const void* address, uint32_t bytes, bool store);

MODEL_API void copy_unobserved(void* to, const void* from, uint32_t bytes);
MODEL_API void flush_cache_line(const void* address);
MODEL_API void flush_whole_cache();

// Tensors count elements, of which a 4-bit type has two in each T.
template <class T>
constexpr uint32_t kPacked = AscendC::SizeOfBits<T>::value < 8 ? 2 : 1;

template <class T>
MODEL_INLINE T load_element(const void* address) {
    T value;
    copy_unobserved(&value, address, sizeof(T));
    return value;
}

// What operator() returns: tells a store from a load, which a plain reference cannot.
template <class Tensor, class T>
struct ElementReference {
    MODEL_INLINE operator T() const { return tensor.GetValue(index); }
    MODEL_INLINE void operator=(const ElementReference& other) { *this = T(other); }
    MODEL_INLINE void operator=(T value) { tensor.SetValue(index, value); }
    MODEL_INLINE void operator+=(T value) { *this = T(T(*this) + value); }
    MODEL_INLINE void operator-=(T value) { *this = T(T(*this) - value); }

    Tensor tensor;
    uint64_t index;
};

}  // namespace shmemtest::model

namespace AscendC {

template <class T>
class LocalTensor {
public:
    using PrimType = T;
    static constexpr uint32_t kPacked = shmemtest::model::kPacked<T>;

    LocalTensor() = default;
    MODEL_INLINE explicit LocalTensor(const TBuffAddr& address) : address_(address) {}
    MODEL_INLINE LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize)
        : address_{tileSize / kPacked * uint32_t{sizeof(T)}, addr, nullptr,
                   static_cast<uint8_t>(pos), 0} {}

    MODEL_INLINE uint64_t GetPhyAddr(uint32_t offset = 0) const {
        return address_.bufferAddr + uint64_t{offset} / kPacked * sizeof(T);
    }
    MODEL_INLINE uint32_t GetSize() const { return address_.dataLen / sizeof(T) * kPacked; }
    MODEL_INLINE void SetSize(uint32_t size) { address_.dataLen = size / kPacked * sizeof(T); }
    MODEL_INLINE void SetAddr(const TBuffAddr& address) { address_ = address; }
    template <class U>
    MODEL_INLINE void SetAddrWithOffset(const LocalTensor<U>& src, uint32_t offset) {
        address_ = src.address_;
        address_.bufferAddr += offset * sizeof(U);
    }
    MODEL_INLINE void InitBuffer(uint32_t bufferOffset, uint32_t bufferSize) {
        address_ = LocalTensor(TPosition(address_.logicPos), bufferOffset, bufferSize).address_;
    }
    MODEL_INLINE TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    MODEL_INLINE void SetBufferLen(uint32_t dataLen) { address_.dataLen = dataLen; }
    MODEL_INLINE uint32_t GetLength() const { return address_.dataLen; }
    MODEL_INLINE int32_t GetPosition() const { return address_.logicPos; }

    MODEL_INLINE T GetValue(uint32_t index) const {
        using namespace shmemtest::model;
        if constexpr (kPacked > 1) lacks("GetValue of a 4-bit type");
        return load_element<T>(local_element(address_, index * sizeof(T), sizeof(T), false));
    }
    template <class S>
    MODEL_INLINE void SetValue(uint32_t index, S value) const {
        using namespace shmemtest::model;
        if constexpr (kPacked > 1) lacks("SetValue of a 4-bit type");
        const T element = static_cast<T>(value);
        copy_unobserved(local_element(address_, index * sizeof(T), sizeof(T), true), &element,
                        sizeof(T));
    }
    MODEL_INLINE shmemtest::model::ElementReference<LocalTensor, T> operator()(
        uint32_t index) const {
        return {*this, index};
    }

    MODEL_INLINE LocalTensor operator[](uint32_t offset) const {
        TBuffAddr address = address_;
        const uint32_t bytes = offset / kPacked * sizeof(T);
        address.bufferAddr += bytes;
        address.dataLen = address.dataLen > bytes ? address.dataLen - bytes : 0;
        return LocalTensor(address);
    }
    template <class U>
    MODEL_INLINE LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(address_);
    }

    TBuffAddr address_;
};

template <class T>
class GlobalTensor {
public:
    using PrimType = T;
    static constexpr uint32_t kPacked = shmemtest::model::kPacked<T>;

    MODEL_INLINE void SetGlobalBuffer(__gm__ T* buffer, uint64_t bufferSize = 0) {
        address_ = (T*)buffer;
        size_ = bufferSize;
    }
    MODEL_INLINE const __gm__ T* GetPhyAddr() const { return GetPhyAddr(0); }
    MODEL_INLINE __gm__ T* GetPhyAddr(uint64_t offset) const {
        return (__gm__ T*)address_ + offset / kPacked;
    }
    MODEL_INLINE uint64_t GetSize() const { return size_; }
    // The L2 cache is coherent, so a hint for it changes only speed.
    template <CacheRwMode rwMode = CacheRwMode::RW>
    MODEL_INLINE void SetL2CacheHint(CacheMode) {}

    MODEL_INLINE T GetValue(uint64_t offset) const {
        using namespace shmemtest::model;
        if constexpr (kPacked > 1) lacks("GetValue of a 4-bit type");
        return load_element<T>(global_element(address_ + offset, sizeof(T), false));
    }
    MODEL_INLINE void SetValue(uint64_t offset, T value) {
        using namespace shmemtest::model;
        if constexpr (kPacked > 1) lacks("SetValue of a 4-bit type");
        copy_unobserved(global_element(address_ + offset, sizeof(T), true), &value, sizeof(T));
    }
    MODEL_INLINE shmemtest::model::ElementReference<GlobalTensor, T> operator()(
        uint64_t offset) const {
        return {*this, offset};
    }

    MODEL_INLINE GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor rest;
        rest.SetGlobalBuffer(GetPhyAddr(offset), size_ > offset ? size_ - offset : 0);
        return rest;
    }

    template <class U>
    MODEL_INLINE GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> other;
        other.SetGlobalBuffer((__gm__ U*)address_,
                              size_ * SizeOfBits<T>::value / SizeOfBits<U>::value);
        return other;
    }

    T* address_ = nullptr;  // Unqualified, as the model takes it.

private:
    uint64_t size_ = 0;
};

template <class T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>
MODEL_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
    if constexpr (dcciDst == DcciDst::CACHELINE_OUT || dcciDst == DcciDst::CACHELINE_ALL) {
        if constexpr (entireType == CacheLine::ENTIRE_DATA_CACHE) {
            shmemtest::model::flush_whole_cache();
        } else {
            shmemtest::model::flush_cache_line(dst.address_);
        }
    }
}

}  // namespace AscendC
