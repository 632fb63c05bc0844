// What each pipe of one core knows to have completed. A host is a core with only a scalar unit.
#pragma once

#include <array>

#include "checker/clock.h"

namespace shmemtest::model {

// What a flag carries from pipe to pipe. The core's own pipes are kept apart for speed.
struct PipeClock {
    std::array<uint64_t, kPipes> own = {};
    Clock others;

    void join(const PipeClock& other);
};

// Work is issued in program order, so every pipe also knows all that the scalar unit knows.
class CoreClock {
public:
    // The scalar unit, as it was when it issued some work.
    struct Issue {
        PipeClock known;
        uint64_t tick;
        uint64_t store_tick;
    };

    explicit CoreClock(Actor core) : core_(core) {}

    Actor core() const { return core_; }

    // Stamps a new operation. A pipe does not order its own operations unless drained.
    Stamp issue(Pipe pipe);
    // Stamps a scalar access. A run of them shares one stamp, which keeps the shadow small.
    Stamp scalar_access(Pipe pipe);

    // For work that a pipe starts later. Swap before it runs, and swap back afterwards.
    Issue note_issue();
    void swap(Issue& issue);

    bool knows(Pipe pipe, Stamp stamp) const;
    bool knows_later(Pipe pipe, Stamp stamp) const;

    // Within the core.
    PipeClock once_finished(Pipe pipe);
    void wait(Pipe pipe, const PipeClock& signalled) { pipes_[pipe].join(signalled); }
    void drain(Pipe pipe) { pipes_[pipe].own[pipe] = issued_[pipe]; }
    void drain_all();

    // Across cores. release() covers the pipe's earlier work; known() only what it has waited for.
    Clock release(Pipe pipe) { return known_with(pipe, issued_[pipe]); }
    Clock known(Pipe pipe) { return known_with(pipe, 0); }
    Clock known_to_every_pipe() const { return with_own(pipes_[kScalar].own); }
    void acquire(Pipe pipe, const Clock& released);
    void learn(Actor actor, uint64_t last);
    // For a barrier's result, which already holds all that this core released into it.
    void adopt(const Clock& superset) { pipes_[kScalar].others = superset; }

private:
    using Ticks = std::array<uint64_t, kPipes>;

    // What the scalar unit knows of others, and so many events of each of the core's own pipes.
    Clock with_own(const Ticks& own) const;
    Clock known_with(Pipe pipe, uint64_t own_events);

    Actor core_;
    Ticks issued_ = {};
    std::array<PipeClock, kPipes> pipes_;
    bool in_scalar_run_ = false;
};

}  // namespace shmemtest::model
