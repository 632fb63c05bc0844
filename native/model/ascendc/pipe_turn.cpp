#include "ascendc/pipe_turn.h"

#include <ucontext.h>

#include <cstring>
#include <list>

namespace shmemtest::model {
namespace {

// Each holds a copy of the stack. A card's queues are finite too.
constexpr size_t kMostQueuedCalls = 256;
constexpr size_t kSpareStackBytes = 64 << 10;

// The part of a core's stack that is in use.
class StackCopy {
public:
    // A callee's frame lies below all of its caller's.
    [[gnu::noinline]] void note_caller() {
        start_ = static_cast<uint8_t*>(__builtin_frame_address(0));
    }
    void take() { bytes_.assign(start_, pointer_to(current_core->stack_end())); }
    void put_back() const { std::memcpy(start_, bytes_.data(), bytes_.size()); }

private:
    uint8_t* start_ = nullptr;
    std::vector<uint8_t> bytes_;
};

struct QueuedCall {
    ucontext_t context;
    StackCopy stack;
    std::vector<std::function<void()>> swaps;
};

struct Turns : CorePart {
    std::list<QueuedCall> queued;
    int depth_in_queued_function = 0;

    // While a queued call runs.
    QueuedCall* running = nullptr;
    StackCopy scalars_stack;
    ucontext_t scalar, spare;
    std::vector<uint8_t> spare_stack;
};

Turns& turns() { return current_core->part<Turns>(); }

std::vector<KeptForQueuedCalls::Keep>& keepers() {
    static auto& all = *new std::vector<KeptForQueuedCalls::Keep>;
    return all;
}

// Runs on the spare stack, since it replaces the core's.
void lend_stack() {
    Turns& own = turns();
    own.scalars_stack.take();
    own.running->stack.put_back();
    swapcontext(&own.spare, &own.running->context);
    own.scalars_stack.put_back();
}

void run(QueuedCall& call) {
    Turns& own = turns();
    own.spare_stack.resize(kSpareStackBytes);
    getcontext(&own.spare);
    own.spare.uc_stack = {own.spare_stack.data(), 0, kSpareStackBytes};
    own.spare.uc_link = &own.scalar;
    makecontext(&own.spare, lend_stack, 0);

    const int depth = std::exchange(own.depth_in_queued_function, 0);
    own.running = &call;
    for (const auto& swap : call.swaps) swap();
    own.scalars_stack.note_caller();
    swapcontext(&own.scalar, &own.spare);
    for (const auto& swap : call.swaps) swap();
    own.running = nullptr;
    own.depth_in_queued_function = depth;
}

[[gnu::noinline]] QueuedCall& add_to_queue(Pipe pipe) {
    auto& queued = turns().queued;
    const auto entry = queued.emplace(queued.end());
    for (const auto keep : keepers()) entry->swaps.push_back(keep(*current_core));
    Call call("call");
    queue_work(call, pipe, [&queued, entry](Call&) {
        run(*entry);
        queued.erase(entry);
    });
    // A Fixpipe with a unitFlag is two operations, and each takes a tick of the scalar unit.
    call.clock().issue(kScalar);
    return *entry;
}

[[gnu::noinline]] When queue_rest_of_call(Pipe pipe) {
    QueuedCall& call = add_to_queue(pipe);
    getcontext(&call.context);
    if (turns().running) return When::kQueued;
    call.stack.note_caller();
    call.stack.take();
    return When::kLater;
}

}  // namespace

When begin_turn(Pipe pipe) {
    if (turns().depth_in_queued_function > 0) return When::kLater;
    if (!current_core->must_queue(pipe)) return When::kNow;
    if (turns().queued.size() < kMostQueuedCalls) return queue_rest_of_call(pipe);
    current_core->await_pipe(pipe, "257th call");
    return When::kNow;
}

void end_turn(When turn) {
    if (turn == When::kQueued) setcontext(&turns().spare);
}

void await_vector_results() {
    if (current_core->has_queued_work() && depth_in_queued_function() == 0)
        current_core->await_pipe(kVector);
}

int& depth_in_queued_function() { return turns().depth_in_queued_function; }

KeptForQueuedCalls::KeptForQueuedCalls(Keep keep) { keepers().push_back(keep); }

}  // namespace shmemtest::model
