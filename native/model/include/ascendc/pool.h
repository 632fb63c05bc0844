// Pools, which hand out one range of memory again and again, and the memory that is left over.
#pragma once

#include "ascendc/queue.h"

// Makes a class a pool. The model finds a buffer without its handle.
#define EXTERN_IMPL_BUFPOOL(Name, position, most_buffers)                             \
public:                                                                               \
    static constexpr AscendC::TPosition poolPos = position;                           \
    __aicore__ ~Name() { Reset(); }                                                   \
    __aicore__ void Init() { pool_ = {poolPos, most_buffers}; }                       \
    __aicore__ void Reset() { shmemtest::model::reset_pool(pool_); }                  \
    __aicore__ AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }          \
    __aicore__ void SetCurAddr(uint32_t curAddr) { pool_.next = curAddr; }            \
    __aicore__ uint32_t GetCurAddr() { return pool_.next; }                           \
    __aicore__ void SetCurBufSize(uint8_t curBufSize) { pool_.buffers = curBufSize; } \
    __aicore__ uint8_t GetCurBufSize() { return pool_.buffers; }                      \
    shmemtest::model::BufferPool pool_ = {poolPos, most_buffers}

namespace AscendC {

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool {
    EXTERN_IMPL_BUFPOOL(TBufPool, pos, bufIDSize);

    template <class T>
    MODEL_INLINE bool InitBuffer(T& que, uint8_t num, uint32_t len) {
        len = (len + 31) / 32 * 32;
        que.InitStartBufHandle(nullptr, num, len);
        for (uint32_t index = 0; index < num; ++index, ++pool_.buffers, pool_.next += len)
            que.InitBufHandle(this, index, nullptr, pool_.next, len);
        return true;
    }
    template <TPosition bufPos>
    MODEL_INLINE bool InitBuffer(TBuf<bufPos>& buf, uint32_t len) {
        return InitBuffer(buf, 1, len);
    }
    template <class T>
    MODEL_INLINE bool InitBufPool(T& bufPool, uint32_t len) {
        shmemtest::model::open_pool(bufPool.pool_, len, &pool_, nullptr);
        return true;
    }
    template <class T, class U>
    MODEL_INLINE bool InitBufPool(T& bufPool, uint32_t len, U& shareBuf) {
        shmemtest::model::open_pool(bufPool.pool_, len, &pool_, &shareBuf.pool_);
        return true;
    }
};

template <class T, TPosition pos>
MODEL_INLINE bool PopStackBuffer(LocalTensor<T>& popLocal) {
    popLocal.SetAddr(shmemtest::model::rest_of_memory(pos));
    return true;
}

}  // namespace AscendC
