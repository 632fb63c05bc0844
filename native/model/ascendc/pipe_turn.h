// Queues a call of the vector or the cube unit behind a wait that holds its pipe up.
//
// Such a call's arguments point into the kernel's stack, and a vector function is the kernel's own
// code. So the queue keeps a copy of the stack, and the scalar unit goes on without the call. When
// the pipe is free, the copy takes the stack's place while the rest of the call runs.
#pragma once

#include "simulation/call.h"

namespace shmemtest::model {

enum class When {
    kNow,
    kLater,   // Leave the work out: begin_turn will return a second time.
    kQueued,  // That second time. end_turn then goes back to where the scalar unit has got to.
};

// No object that owns memory may be made before begin_turn and used or destroyed before end_turn,
// since the first return has already destroyed it.
When begin_turn(Pipe pipe);
void end_turn(When turn);

// False if the call is to return at once: it has been queued, or the core has no such pipe.
class PipeTurn {
public:
    explicit PipeTurn(Pipe pipe)
        : turn_(current_core->has_pipe(pipe) ? begin_turn(pipe) : When::kLater) {}
    PipeTurn(const PipeTurn&) = delete;
    ~PipeTurn() { end_turn(turn_); }

    explicit operator bool() const { return turn_ != When::kLater; }

private:
    const When turn_;
};

// Before the scalar unit reads a register that the vector unit's calls write.
void await_vector_results();

// How deep the scalar unit is in a queued vector function. It passes through one for the sake of
// its own variables, and the calls there must change nothing else.
int& depth_in_queued_function();

// A queued call must see the core's settings as they were when it was made. `Keep` copies some, and
// returns a function that swaps the copy with the core's own.
struct KeptForQueuedCalls {
    using Keep = std::function<void()> (*)(Core&);
    explicit KeptForQueuedCalls(Keep keep);

    template <class Part>
    static std::function<void()> whole(Core& core) {
        return [&now = core.part<Part>(), then = core.part<Part>()]() mutable {
            std::swap(now, then);
        };
    }
};

}  // namespace shmemtest::model
