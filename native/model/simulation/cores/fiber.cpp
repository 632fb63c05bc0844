// swapcontext() sets the signal mask at every switch, which costs more than a small kernel's work.
// The C library's longjmp() may refuse to change stacks, so the compiler's own is used.
#include "simulation/cores/fiber.h"

#include <ucontext.h>

#include <cstdlib>
#include <utility>

namespace shmemtest::model {
namespace {

void* resumer[5];
Fiber* starting = nullptr;

// It must not be a tail call, which would give up the frame that is returned to.
[[noreturn, gnu::noipa, gnu::no_sanitize_address]] void jump(void** place) {
    __builtin_longjmp(place, 1);
}

[[gnu::noipa, gnu::no_sanitize_address]] void switch_places(void** from, void** to) {
    if (!__builtin_setjmp(from)) jump(to);
}

[[gnu::noipa]] void enter(void* stack, size_t bytes, void (*function)()) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stack, 0, bytes};
    context.uc_link = nullptr;
    makecontext(&context, function, 0);
    if (__builtin_setjmp(resumer)) return;
    setcontext(&context);
    std::abort();
}

}  // namespace

void Fiber::resume() {
    is_between_runs_ = false;
    if (std::exchange(has_place_, true)) return switch_places(resumer, place_);
    starting = this;
    enter(stack_, bytes_, run_bodies);
}

void Fiber::suspend() { switch_places(place_, resumer); }

void Fiber::run_bodies() {
    for (Fiber& fiber = *starting;; fiber.suspend()) {
        fiber.body_();
        fiber.is_between_runs_ = true;
    }
}

}  // namespace shmemtest::model
