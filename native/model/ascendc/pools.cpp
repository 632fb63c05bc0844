// TBufPool, the memory that a TPipe has left, and the less usual calls of queues.
#include "ascendc/queues.h"
#include "simulation/call.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;
using AscendC::TPosition;

void require_within(Call& call, const BufferPool& pool, uint64_t offset, uint64_t bytes) {
    if (offset >= pool.start && offset + bytes <= pool.end) return;
    call.fail(rule::kLocalOverflow,
              format("%s takes a TBufPool to %lu bytes; it has %u", call.name,
                     offset + bytes - pool.start, pool.end - pool.start),
              "give InitBufPool more, or Reset the pool first");
}

}  // namespace

void open_pool(BufferPool& pool, uint32_t bytes, BufferPool* parent, const BufferPool* shared) {
    Call call("InitBufPool");
    bytes = (bytes + 31) / 32 * 32;
    if (shared) {
        require_within(call, *shared, pool.start = shared->start, bytes);
    } else if (parent) {
        require_within(call, *parent,
                       pool.start = std::exchange(parent->next, parent->next + bytes), bytes);
    } else {
        pool.start = make_buffer(pool.position, bytes).bufferAddr;
    }
    pool.next = pool.start;
    pool.end = pool.start + bytes;
}

TBuffAddr place_in_pool(const BufferPool& pool, Queue* queue, uint32_t offset, uint32_t bytes) {
    Call call("InitBuffer");
    require_within(call, pool, offset, bytes);
    if (pool.buffers >= pool.most_buffers) {
        call.fail(rule::kTooManyBuffers,
                  format("this TBufPool holds %u buffers", pool.most_buffers),
                  "raise bufIDSize, the second argument of its type");
    }
    Buffer& buffer = call.core().part<Buffers>().all.emplace_back(
        Buffer{pool.position, offset, bytes, call.site(), queue, &pool});
    if (queue) queue->buffers.push_back(&buffer);
    return buffer.tensor();
}

void reset_pool(BufferPool& pool) {
    Call call("TBufPool::Reset");
    take_back_free_buffers(call, &pool);
    pool.next = pool.start;
    pool.buffers = 0;
}

TBuffAddr unallocated(Call& call, TPosition position) {
    const Buffers::Ledger& ledger = call.core().part<Buffers>().ledger;
    if (ledger.pipe == nullptr) {
        call.fail(rule::kQueueMisuse,
                  format("%s asks the TPipe for spare memory, but there is no TPipe", call.name),
                  "make a TPipe first, or use the form that takes a sharedTmpBuffer");
    }
    const Store store = store_of(position);
    const uint32_t end = capacity_of(store),
                   start = std::min<uint64_t>(ledger.used[static_cast<int>(store)], end);
    return {end - start, start, nullptr, static_cast<uint8_t>(position), 0};
}

TBuffAddr rest_of_memory(TPosition position) {
    Call call("PopStackBuffer");
    return unallocated(call, position);
}

void enqueue_between(Queue* queue, const TBuffAddr& tensor, TPosition from, TPosition to) {
    if (queue == nullptr) return enqueue_tensor(queue, tensor);
    const Edge usual = std::exchange(queue->forward, {from == TPosition::GM ? kMte2 : kVector,
                                                      to == TPosition::GM ? kMte3 : kVector});
    enqueue_tensor(queue, tensor);
    queue->forward = usual;
}

void free_events(Queue* queue) {
    Call call("FreeAllEvent");
    if (queue) take_back_free_buffers(call, queue);
}

QueueState state_of(const Queue* queue) {
    if (queue == nullptr) return {};
    const auto is_free = [](const Buffer* buffer) { return buffer->state == Buffer::State::kFree; };
    return {static_cast<int32_t>(queue->queued.size()), queue->queued.size() < queue->depth,
            std::any_of(queue->buffers.begin(), queue->buffers.end(), is_free)};
}

}  // namespace shmemtest::model
