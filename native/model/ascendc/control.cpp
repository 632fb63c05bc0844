#include "ascendc/control.h"

#include <unistd.h>

#include "ascendc/core.h"
#include "ascendc/numbers.h"
#include "ascendc/pipe_flags.h"
#include "ascendc/scalar_math.h"
#include "simulation/call.h"
#include "simulation/cores/launch.h"

namespace shmemtest::model {
namespace {

constexpr int kUsersMutexes = 28;

// A 950's lock between its pipes.
struct PipeMutex {
    std::optional<Pipe> holder;
    SiteId locked_at = 0;
    Pipe released_by = kScalar;
    // Empty while the Unlock is queued behind a wait.
    std::shared_ptr<std::optional<PipeClock>> released;
};

struct Controls : CorePart {
    std::map<int, PipeMutex> mutexes;
    uint32_t allocated_mutexes = 0;
    uint64_t system_workspace = 0;
};

// Returns null when the call does nothing, as on a 910B and for a pipe that the core lacks.
PipeMutex* find_mutex(Call& call, Pipe pipe, int id) {
    Core& core = call.core();
    core.count_step();
    if (!chip().is_950() || !core.has_pipe(pipe)) return nullptr;
    if (id >= kUsersMutexes) {
        call.fail(rule::kMutexMisuse, format("mutex %d is reserved or out of range", id),
                  format("use 0 to %d, or AllocMutexID", kUsersMutexes - 1));
    }
    return &core.part<Controls>().mutexes[id];
}

}  // namespace

CorePlace core_place() {
    const Core& core = *current_core;
    const Launch& launch = core.launch();
    const int ratio = core.is_vector() ? launch.type.vector_cores : 1;
    return {launch.first_block * ratio + core.index, launch.blocks, core.index % ratio, ratio};
}

int64_t system_cycle() { return current_core->nanoseconds() / (chip().is_950() ? 1 : 20); }

void lacks(const char* name) {
    Locked locked;
    Call call("call");
    const std::string message = format("the model lacks %s, which the program calls", name);
    report({rule::kModelLimit,
            message,
            "docs/api.md lists what it has",
            {{call.site(), call.clock().core()}}});
    _exit(4);
}

void convert_scalar(Element to_element, void* to, Element from_element, const void* from,
                    AscendC::RoundMode mode) {
    convert(to_element, to, from_element, from, 1, mode);
}

uint64_t system_workspace(uint64_t address) {
    uint64_t& held = current_core->part<Controls>().system_workspace;
    return held = address != 0 ? address : held;
}

// The pipe waits for what the last holder had issued. It does not wait for its own work.
void lock_mutex(pipe_t named, int id) {
    Call call("Mutex::Lock");
    const Pipe pipe = pipe_of(named);
    PipeMutex* mutex = find_mutex(call, pipe, id);
    if (mutex == nullptr) return;
    if (mutex->holder) {
        call.fail(rule::kMutexMisuse,
                  format("%s locks mutex %d, which %s has held since %s", pipe_name(pipe), id,
                         pipe_name(*mutex->holder), at(mutex->locked_at).c_str()),
                  "follow each Lock with an Unlock on the same pipe");
    }
    mutex->holder = pipe;
    mutex->locked_at = call.site();
    if (!mutex->released || mutex->released_by == pipe) return;
    Core& core = call.core();
    const auto try_pass = [&core, pipe, released = mutex->released] {
        if (*released && checking()) core.clock.wait(pipe, **released);
        return released->has_value();
    };
    if (core.is_stalled(pipe) || !try_pass())
        core.stall(pipe,
                   {try_pass, {Awaited::kPipeFlag, format("mutex %d", id)}, call.site(), true});
}

void unlock_mutex(pipe_t named, int id) {
    Call call("Mutex::Unlock");
    const Pipe pipe = pipe_of(named);
    PipeMutex* mutex = find_mutex(call, pipe, id);
    if (mutex == nullptr) return;
    if (std::exchange(mutex->holder, std::nullopt) != pipe) {
        call.fail(rule::kMutexMisuse,
                  format("%s unlocks mutex %d, which it does not hold", pipe_name(pipe), id),
                  "follow each Lock with an Unlock on the same pipe");
    }
    mutex->released_by = pipe;
    mutex->released = std::make_shared<std::optional<PipeClock>>();
    on_pipe(call, pipe, [pipe, released = mutex->released](Call& call) {
        *released = checking() ? call.clock().once_finished(pipe) : PipeClock{};
    });
}

int allocate_mutex() {
    uint32_t& allocated = current_core->part<Controls>().allocated_mutexes;
    const int id = __builtin_ctzll(~uint64_t{allocated});
    allocated |= uint64_t{1} << id;
    return chip().is_950() ? id : 0;
}

void release_mutex(int id) { current_core->part<Controls>().allocated_mutexes &= ~(1u << id % 32); }

}  // namespace shmemtest::model
