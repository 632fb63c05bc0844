// A stack of its own on the device's thread, to which that thread switches with no system call.
#pragma once

#include <cstddef>

namespace shmemtest::model {

class Fiber {
public:
    Fiber(void* stack, size_t bytes, void (*body)()) : stack_(stack), bytes_(bytes), body_(body) {}
    Fiber(const Fiber&) = delete;

    // Has the next resume() run the body from its start, wherever it was.
    void rewind() { has_place_ = has_place_ && is_between_runs_; }
    // Returns when the body suspends itself, or returns.
    void resume();
    void suspend();

private:
    [[noreturn]] static void run_bodies();

    void* const stack_;
    const size_t bytes_;
    void (*const body_)();
    // As __builtin_setjmp fills it.
    void* place_[5] = {};
    bool has_place_ = false;
    bool is_between_runs_ = false;
};

}  // namespace shmemtest::model
