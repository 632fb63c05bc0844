#include "ascendc/queues.h"

#include "simulation/call.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;
using AscendC::TPosition;

constexpr int kQueueBuffersPerPosition = 8;
constexpr int kPresetCubeIds = 3;
constexpr Edge kPresetCubeEdge = {kCube, kMte1};

// The pipes that fill and drain a queue's buffers.
Edge forward_edge(TPosition from, TPosition to) {
    if (from == TPosition::GM && store_of(to) == Store::kUb) return {kMte2, kVector};
    if (from == TPosition::GM) return {kMte2, store_of(to) == Store::kL1 ? kMte1 : kCube};
    if (to == TPosition::C2PIPE2GM) return {kMte1, kFix};
    if (from == TPosition::CO1) return {kCube, kFix};
    if (store_of(from) == Store::kL1) return {kMte1, kCube};
    if (from == TPosition::VECIN && to == TPosition::VECOUT) return {kMte2, kMte3};
    return {kVector, from == TPosition::VECOUT ? kMte3 : kVector};
}

Buffer& place_buffer(Call& call, TPosition position, uint32_t bytes) {
    Buffers& buffers = call.core().part<Buffers>();
    const Store store = store_of(position);
    uint64_t& used = buffers.ledger.used[static_cast<int>(store)];
    bytes = (bytes + 31) / 32 * 32;
    if (used + bytes > capacity_of(store)) {
        call.fail(rule::kLocalOverflow,
                  format("InitBuffer takes %s to %lu bytes; the %s has %u", store_name(store),
                         used + bytes, chip().name.c_str(), capacity_of(store)),
                  "use smaller tiles or fewer buffers");
    }
    if (++buffers.ledger.buffer_count > chip().buffers_per_pipe) {
        call.fail(rule::kTooManyBuffers,
                  format("a TPipe on the %s holds %u buffers", chip().name.c_str(),
                         chip().buffers_per_pipe),
                  "carve several tensors out of one TBuf");
    }
    const uint32_t offset = std::exchange(used, used + bytes);
    return buffers.all.emplace_back(Buffer{position, offset, bytes, call.site()});
}

int reserve_id(Call& call, Edge edge, bool keep) {
    uint8_t& reserved = call.core().part<Buffers>().ledger.reserved_ids[edge.key()];
    const int id = __builtin_ctz(~uint32_t{reserved});
    if (id == kEventIds) {
        call.fail(rule::kEventId,
                  format("all %d ids of %s are taken", kEventIds, edge.name().c_str()),
                  "release ids with ReleaseEventID, or use fewer queue buffers");
        return kEventIds - 1;
    }
    if (keep) reserved |= 1 << id;
    return id;
}

void hand_over(Call& call, Buffer& buffer, Edge edge) {
    Core& core = call.core();
    if (call.removed() || !core.has_pipe(edge.from) || !core.has_pipe(edge.to)) return;
    // A 950's vector core has a lock per buffer; elsewhere queues share the kernel's event ids.
    const bool own_lock = chip().is_950() && core.is_vector();
    buffer.own_flag.edge = edge;
    buffer.handed_over_by = own_lock
                                ? &buffer.own_flag
                                : &core.part<PipeFlags>().flag(edge, reserve_id(call, edge, true));
    buffer.handed_over_by->set(call, true);
}

void take_over(Call& call, Buffer& buffer) {
    Flag* flag = std::exchange(buffer.handed_over_by, nullptr);
    if (flag == nullptr) return;
    if (call.removed()) {
        flag->is_set = false;
    } else {
        flag->wait(call);
    }
    if (flag != &buffer.own_flag)
        call.core().part<Buffers>().ledger.reserved_ids[flag->edge.key()] &= ~(1 << flag->id);
}

// Only this core could change what it waits for, so the wait can never end.
[[noreturn]] void wait_forever(Call& call, const std::string& waits_for) {
    call.core().wait_until([] { return false; }, {Awaited::kQueue, waits_for}, call.site());
    __builtin_unreachable();
}

Buffer* held_buffer(Call& call, Queue* queue, const TBuffAddr& tensor) {
    auto* buffer = reinterpret_cast<Buffer*>(tensor.bufferHandle);
    if (buffer == nullptr || queue == nullptr || buffer->queue != queue) {
        call.fail(rule::kQueueMisuse,
                  format("%s is given a tensor that is not from this queue", call.name),
                  "use the queue whose AllocTensor returned it");
    } else if (buffer->lease != tensor.lease) {
        call.fail(rule::kUseAfterFreeTensor,
                  format("%s is given a tensor that FreeTensor already gave back", call.name),
                  "free each tensor once, after its last use");
    } else if (buffer->state == Buffer::State::kQueued) {
        call.fail(rule::kQueueMisuse,
                  format("%s is given a tensor that is still in the queue", call.name),
                  "DeQue it first");
    } else {
        return buffer;
    }
    return nullptr;
}

}  // namespace

void take_back_free_buffers(Call& call, const void* owner) {
    std::vector<Buffer*>& freed = call.core().part<Buffers>().freed;
    size_t kept = 0;
    for (Buffer* buffer : freed) {
        const bool is_meant = owner == nullptr || buffer->queue == owner || buffer->pool == owner;
        if (is_meant && buffer->state == Buffer::State::kFree) take_over(call, *buffer);
        buffer->is_listed_as_freed = !is_meant;
        if (!is_meant) freed[kept++] = buffer;
    }
    freed.resize(kept);
}

Store store_of(TPosition position) {
    switch (position) {
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::SHM:
        case TPosition::TSCM:
            return Store::kL1;
        case TPosition::A2:
            return Store::kL0A;
        case TPosition::B2:
            return Store::kL0B;
        case TPosition::C2PIPE2GM:
            return Store::kFixpipeTable;
        case TPosition::C2:
            return Store::kBias;
        case TPosition::CO1:
            return Store::kL0C;
        default:
            return Store::kUb;
    }
}

uint32_t ub_scratch_offset() { return chip().ub_bytes - chip().ub_scratch_bytes; }

TBuffAddr Buffer::tensor() {
    return {bytes, offset, reinterpret_cast<AscendC::TBufHandle>(this),
            static_cast<uint8_t>(position), lease};
}

const Buffer* Buffers::holding(Store store, uint64_t offset) const {
    for (auto buffer = all.rbegin(); buffer != all.rend(); ++buffer) {
        if (store_of(buffer->position) == store && offset - buffer->offset < buffer->bytes)
            return &*buffer;
    }
    return nullptr;
}

SiteId Buffers::owner_of(Store store, uint64_t offset) const {
    const Buffer* buffer = holding(store, offset);
    return buffer ? buffer->site : 0;
}

void use_ub_scratch(Call& call) {
    Core& core = call.core();
    if (chip().ub_scratch_bytes == 0) return;
    const Buffers& buffers = core.part<Buffers>();
    const bool in_buffer = buffers.ledger.used[static_cast<int>(Store::kUb)] > ub_scratch_offset();
    const SiteId owner =
        in_buffer ? buffers.holding(Store::kUb, ub_scratch_offset())->site : buffers.scratch_user;
    if (owner == 0 || already_reported(rule::kUbReserve, owner, call.site())) return;
    report({rule::kUbReserve,
            format("%s overwrites UB+%#x, its scratch on the %s, where the kernel keeps data",
                   call.name, ub_scratch_offset(), chip().name.c_str()),
            format("in a kernel that makes this call, keep within the first %u KiB of UB",
                   ub_scratch_offset() >> 10),
            {{owner, core.clock.core()}, {call.site(), core.clock.core()}}});
}

void open_pipe(AscendC::TPipe* pipe) {
    Call call("TPipe");
    Core& core = call.core();
    if (core.part<Buffers>().ledger.pipe != nullptr) {
        return call.fail(rule::kQueueMisuse,
                         "a second TPipe hands out the memory of the first again",
                         "keep one TPipe at a time, and pass it to whatever needs it");
    }
    core.part<Buffers>().ledger = {pipe};
    for (int id = 0; id < kPresetCubeIds && !core.is_vector(); ++id) {
        core.part<PipeFlags>()
            .flag(kPresetCubeEdge, reserve_id(call, kPresetCubeEdge, true))
            .set(call, true);
    }
}

void reset_pipe() {
    Call call("TPipe::Reset");
    take_back_free_buffers(call);
    Buffers::Ledger& ledger = call.core().part<Buffers>().ledger;
    ledger = {ledger.pipe};
    if (!call.core().is_vector())
        ledger.reserved_ids[kPresetCubeEdge.key()] = (1 << kPresetCubeIds) - 1;
}

void close_pipe(bool drains) {
    Call call("~TPipe");
    Core& core = call.core();
    if (std::exchange(core.part<Buffers>().ledger.pipe, nullptr) == nullptr) return;
    take_back_free_buffers(call);
    for (int id = 0; id < kPresetCubeIds && !core.is_vector(); ++id)
        core.part<PipeFlags>().flag(kPresetCubeEdge, id).wait(call);
    if (drains) drain_all_pipes(core);
}

AscendC::TPipe* current_pipe() { return current_core->part<Buffers>().ledger.pipe; }

int8_t find_event_id(AscendC::HardEvent event, bool reserve) {
    Call call("AllocEventID");
    return reserve_id(call, Edge::of(event), reserve);
}

void release_event_id(AscendC::HardEvent event, int8_t id) {
    current_core->part<Buffers>().ledger.reserved_ids[Edge::of(event).key()] &= ~(1 << id);
}

Queue* make_queue(TPosition from, TPosition to, int depth, int count, uint32_t bytes) {
    Call call("InitBuffer");
    Buffers& buffers = call.core().part<Buffers>();
    const TPosition position = to == TPosition::GM || from == TPosition::VECIN ? from : to;
    const int total = buffers.ledger.queue_buffers[static_cast<int>(position)] += count;
    if (total > kQueueBuffersPerPosition) {
        call.fail(
            rule::kTooManyBuffers,
            format("InitBuffer makes %d queue buffers at one position; there are events for %d",
                   total, kQueueBuffersPerPosition),
            "merge queues, or use a TBuf for what needs no hand-over");
    }
    Queue& queue =
        buffers.queues.emplace_back(Queue{forward_edge(from, to), static_cast<size_t>(depth)});
    for (int index = 0; index < count; ++index) {
        queue.buffers.push_back(&place_buffer(call, position, bytes));
        queue.buffers.back()->queue = &queue;
    }
    return &queue;
}

TBuffAddr make_buffer(TPosition position, uint32_t bytes) {
    Call call("InitBuffer");
    return place_buffer(call, position, bytes).tensor();
}

TBuffAddr alloc_tensor(Queue* queue) {
    Call call("AllocTensor");
    if (queue == nullptr) wait_forever(call, "a buffer of a queue that InitBuffer was never given");
    for (size_t tries = 0; tries < queue->buffers.size(); ++tries) {
        Buffer& buffer = *queue->buffers[queue->next++ % queue->buffers.size()];
        if (buffer.state != Buffer::State::kFree) continue;
        buffer.state = Buffer::State::kHeld;
        take_over(call, buffer);
        return buffer.tensor();
    }
    wait_forever(call, format("a free buffer, but it holds all %zu of the queue itself",
                              queue->buffers.size()));
}

void enqueue_tensor(Queue* queue, const TBuffAddr& tensor) {
    Call call("EnQue");
    Buffer* buffer = held_buffer(call, queue, tensor);
    if (buffer == nullptr) return;
    if (queue->queued.size() >= queue->depth) {
        call.fail(rule::kQueueMisuse,
                  format("EnQue puts more tensors in the queue than its depth, %zu", queue->depth),
                  "DeQue first, or raise the depth in the TQue's type");
    }
    buffer->state = Buffer::State::kQueued;
    queue->queued.push_back(buffer);
    hand_over(call, *buffer, queue->forward);
}

TBuffAddr dequeue_tensor(Queue* queue) {
    Call call("DeQue");
    if (queue == nullptr || queue->queued.empty())
        wait_forever(call, "a tensor from a queue that it has left empty");
    Buffer& buffer = *queue->queued.front();
    queue->queued.pop_front();
    buffer.state = Buffer::State::kHeld;
    take_over(call, buffer);
    return buffer.tensor();
}

void free_tensor(Queue* queue, const TBuffAddr& tensor) {
    Call call("FreeTensor");
    Buffer* buffer = held_buffer(call, queue, tensor);
    if (buffer == nullptr) return;
    buffer->state = Buffer::State::kFree;
    ++buffer->lease;
    if (!std::exchange(buffer->is_listed_as_freed, true))
        call.core().part<Buffers>().freed.push_back(buffer);
    hand_over(call, *buffer, queue->forward.reversed());
}

}  // namespace shmemtest::model
