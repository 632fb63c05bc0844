// TPipe, which hands out on-chip memory, and the queues and buffers it fills.
#pragma once

#include "ascendc/sync.h"
#include "ascendc/tensor.h"

namespace AscendC {
class TPipe;
}

namespace shmemtest::model {

struct Queue;

MODEL_API void open_pipe(AscendC::TPipe* pipe);
MODEL_API void reset_pipe();
MODEL_API void close_pipe(bool drains = true);
MODEL_API AscendC::TPipe* current_pipe();
MODEL_API int8_t find_event_id(AscendC::HardEvent event, bool reserve);
MODEL_API void release_event_id(AscendC::HardEvent event, int8_t id);

MODEL_API Queue* make_queue(AscendC::TPosition from, AscendC::TPosition to, int depth, int buffers,
                            uint32_t bytes);
MODEL_API AscendC::TBuffAddr make_buffer(AscendC::TPosition position, uint32_t bytes);
MODEL_API AscendC::TBuffAddr alloc_tensor(Queue* queue);
MODEL_API void enqueue_tensor(Queue* queue, const AscendC::TBuffAddr& tensor);
MODEL_API AscendC::TBuffAddr dequeue_tensor(Queue* queue);
MODEL_API void free_tensor(Queue* queue, const AscendC::TBuffAddr& tensor);
MODEL_API void enqueue_between(Queue* queue, const AscendC::TBuffAddr& tensor,
                               AscendC::TPosition from, AscendC::TPosition to);
MODEL_API void free_events(Queue* queue);

struct QueueState {
    int32_t queued;
    bool has_room;
    bool has_free_buffer;
};
MODEL_API QueueState state_of(const Queue* queue);

// A range of memory that a TBufPool hands out.
struct BufferPool {
    AscendC::TPosition position;
    uint32_t most_buffers;
    uint32_t start = 0;
    uint32_t next = 0;
    uint32_t end = 0;
    uint8_t buffers = 0;
};

// Takes the range of `shared` or, if that is null, one from `parent` or else from the TPipe.
MODEL_API void open_pool(BufferPool& pool, uint32_t bytes, BufferPool* parent,
                         const BufferPool* shared);
MODEL_API AscendC::TBuffAddr place_in_pool(const BufferPool& pool, Queue* queue, uint32_t offset,
                                           uint32_t bytes);
MODEL_API void reset_pool(BufferPool& pool);
// All of a memory that the TPipe has not handed out.
MODEL_API AscendC::TBuffAddr rest_of_memory(AscendC::TPosition position);

template <AscendC::HardEvent event>
MODEL_INLINE void order() {
    const int8_t id = find_event_id(event, false);
    set_flag(event, id);
    wait_flag(event, id);
}

// Where a TQue's data comes from and goes to.
constexpr AscendC::TPosition queue_end(AscendC::TPosition position, bool source) {
    using P = AscendC::TPosition;
    switch (position) {
        case P::VECIN:
        case P::A1:
        case P::B1:
        case P::C1:
            return source ? P::GM : position;
        case P::A2:
            return source ? P::A1 : position;
        case P::B2:
        case P::C2PIPE2GM:
            return source ? P::B1 : position;
        case P::C2:
            return source ? P::C1 : position;
        case P::VECOUT:
        case P::CO1:
            return source ? position : P::GM;
        default:
            return position;
    }
}

}  // namespace shmemtest::model

namespace AscendC {

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <class T>
    MODEL_INLINE LocalTensor<T> AllocTensor() {
        return LocalTensor<T>(shmemtest::model::alloc_tensor(queue_));
    }
    template <class T>
    MODEL_INLINE bool EnQue(const LocalTensor<T>& tensor) {
        shmemtest::model::enqueue_tensor(queue_, tensor.address_);
        return true;
    }
    template <class T>
    MODEL_INLINE LocalTensor<T> DeQue() {
        return LocalTensor<T>(shmemtest::model::dequeue_tensor(queue_));
    }
    template <class T>
    MODEL_INLINE void AllocTensor(LocalTensor<T>& tensor) {
        tensor = AllocTensor<T>();
    }
    template <class T>
    MODEL_INLINE void DeQue(LocalTensor<T>& tensor) {
        tensor = DeQue<T>();
    }
    template <class T>
    MODEL_INLINE void FreeTensor(LocalTensor<T>& tensor) {
        shmemtest::model::free_tensor(queue_, tensor.address_);
    }

    // For a buffer that goes through its queue twice, on its way in and on its way out.
    template <TPosition from, TPosition to, class T>
    MODEL_INLINE bool EnQue(const LocalTensor<T>& tensor) {
        shmemtest::model::enqueue_between(queue_, tensor.address_, from, to);
        return true;
    }
    template <TPosition from, TPosition to, class T>
    MODEL_INLINE LocalTensor<T> DeQue() {
        return DeQue<T>();
    }

    MODEL_INLINE int32_t GetTensorCountInQue() { return shmemtest::model::state_of(queue_).queued; }
    MODEL_INLINE bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    MODEL_INLINE bool VacantInQue() { return shmemtest::model::state_of(queue_).has_room; }
    MODEL_INLINE bool HasIdleBuffer() { return shmemtest::model::state_of(queue_).has_free_buffer; }
    MODEL_INLINE void FreeAllEvent() { shmemtest::model::free_events(queue_); }

    // How a pool fills the queue.
    MODEL_INLINE void InitStartBufHandle(TBufHandle, uint8_t num, uint32_t) {
        queue_ = shmemtest::model::make_queue(src, dst, depth ? depth : num, 0, 0);
    }
    template <class T>
    MODEL_INLINE void InitBufHandle(T* bufPool, uint32_t, TBufHandle, uint32_t offset,
                                    uint32_t len) {
        shmemtest::model::place_in_pool(bufPool->pool_, queue_, offset, len);
    }

private:
    friend class TPipe;
    shmemtest::model::Queue* queue_ = nullptr;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<shmemtest::model::queue_end(pos, true),
                             shmemtest::model::queue_end(pos, false), depth, mask> {};

template <TPosition pos = TPosition::LCM>
class TBuf {
public:
    template <class T>
    MODEL_INLINE LocalTensor<T> Get() {
        return LocalTensor<T>(address_);
    }
    template <class T>
    MODEL_INLINE LocalTensor<T> Get(uint32_t len) {
        return GetWithOffset<T>(len, 0);
    }
    template <class T>
    MODEL_INLINE LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) {
        LocalTensor<T> tensor = Get<uint8_t>()[bufOffset].template ReinterpretCast<T>();
        tensor.SetSize(size);
        return tensor;
    }

    // A queue's calls, for code that takes either. On a buffer they order nothing.
    template <class T>
    MODEL_INLINE LocalTensor<T> AllocTensor() {
        return Get<T>();
    }
    template <class T>
    MODEL_INLINE LocalTensor<T> DeQue() {
        return Get<T>();
    }
    template <class T>
    MODEL_INLINE void EnQue(const LocalTensor<T>&) {}
    template <class T>
    MODEL_INLINE void FreeTensor(LocalTensor<T>&) {}

    MODEL_INLINE void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) { address_ = {}; }
    template <class T>
    MODEL_INLINE void InitBufHandle(T* bufPool, uint32_t, TBufHandle, uint32_t offset,
                                    uint32_t len) {
        address_ = shmemtest::model::place_in_pool(bufPool->pool_, nullptr, offset, len);
    }

private:
    friend class TPipe;
    TBuffAddr address_;
};

class TPipe {
public:
    MODEL_INLINE TPipe() { shmemtest::model::open_pipe(this); }
    MODEL_INLINE ~TPipe() { Destroy(); }

    template <TPosition src, TPosition dst, int32_t depth, auto mask>
    MODEL_INLINE bool InitBuffer(TQueBind<src, dst, depth, mask>& que, uint8_t num, uint32_t len) {
        que.queue_ = shmemtest::model::make_queue(src, dst, depth ? depth : num, num, len);
        return true;
    }
    template <TPosition pos>
    MODEL_INLINE bool InitBuffer(TBuf<pos>& buf, uint32_t len) {
        buf.address_ = shmemtest::model::make_buffer(pos, len);
        return true;
    }
    template <class T>
    MODEL_INLINE bool InitBufPool(T& bufPool, uint32_t len) {
        shmemtest::model::open_pool(bufPool.pool_, len, nullptr, nullptr);
        return true;
    }
    template <class T, class U>
    MODEL_INLINE bool InitBufPool(T& bufPool, uint32_t len, U& shareBuf) {
        shmemtest::model::open_pool(bufPool.pool_, len, nullptr, &shareBuf.pool_);
        return true;
    }

    template <HardEvent evt>
    MODEL_INLINE TEventID AllocEventID() {
        return shmemtest::model::find_event_id(evt, true);
    }
    template <HardEvent evt>
    MODEL_INLINE void ReleaseEventID(TEventID id) {
        shmemtest::model::release_event_id(evt, id);
    }
    MODEL_INLINE TEventID FetchEventID(HardEvent evt) {
        return shmemtest::model::find_event_id(evt, false);
    }
    template <HardEvent evt>
    MODEL_INLINE TEventID FetchEventID() {
        return FetchEventID(evt);
    }

    // Starts again after Destroy.
    MODEL_INLINE void Init() {
        if (shmemtest::model::current_pipe() != this) shmemtest::model::open_pipe(this);
    }
    MODEL_INLINE void Reset() { shmemtest::model::reset_pipe(); }
    MODEL_INLINE void Destroy() { shmemtest::model::close_pipe(); }
    MODEL_INLINE void DestroyWithoutPipeAll() { shmemtest::model::close_pipe(false); }
};

}  // namespace AscendC

MODEL_INLINE AscendC::TPipe* GetTPipePtr() { return shmemtest::model::current_pipe(); }
