#include "ascendc/control.h"

#include <unistd.h>

#include "ascendc/core.h"
#include "ascendc/numbers.h"
#include "ascendc/scalar_math.h"
#include "simulation/call.h"

namespace shmemtest::model {
namespace rule {
inline constexpr Rule kMutexMisuse{"misuse", "mutex-misuse"};
}

namespace {

constexpr int kUsersMutexes = 28;
// Says whether saturation is set for all instructions or by each. The model's each have their own.
constexpr int kSaturationScopeBit = 60;

bool& control_bit(const char* name, int first, int last) {
    if (first != kSaturationScopeBit || last != first)
        lacks(format("%s<%d, %d>", name, first, last).c_str());
    return current_core->registers.saturation_is_global;
}

// Returns null when the call does nothing, as on a 910B and for a pipe that the core lacks.
PipeMutex* find_mutex(Call& call, Lane lane, int id) {
    Core& core = call.core();
    core.count_step();
    if (!chip().is_950() || !core.has_lane(lane)) return nullptr;
    if (id >= kUsersMutexes) {
        call.fail(rule::kMutexMisuse, format("mutex %d is reserved or out of range", id),
                  format("use 0 to %d, or AllocMutexID", kUsersMutexes - 1));
    }
    return &core.registers.mutexes[id];
}

}  // namespace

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

void set_control_bits(int first, int last, int64_t value) {
    control_bit("SetCtrlSpr", first, last) = value & 1;
}

int64_t control_bits(int first, int last) { return control_bit("GetCtrlSpr", first, last); }

// The pipe waits for what the last holder had issued. It does not wait for its own work.
void lock_mutex(pipe_t pipe, int id) {
    Call call("Mutex::Lock");
    const Lane lane = lane_of(pipe);
    PipeMutex* mutex = find_mutex(call, lane, id);
    if (mutex == nullptr) return;
    if (mutex->holder) {
        call.fail(rule::kMutexMisuse,
                  format("%s locks mutex %d, which %s has held since %s", lane_name(lane), id,
                         lane_name(*mutex->holder), at(mutex->locked_at).c_str()),
                  "follow each Lock with an Unlock on the same pipe");
    }
    mutex->holder = lane;
    mutex->locked_at = call.site();
    if (checking() && mutex->released_by != lane) call.clock().wait(lane, mutex->released);
}

void unlock_mutex(pipe_t pipe, int id) {
    Call call("Mutex::Unlock");
    const Lane lane = lane_of(pipe);
    PipeMutex* mutex = find_mutex(call, lane, id);
    if (mutex == nullptr) return;
    if (std::exchange(mutex->holder, std::nullopt) != lane) {
        call.fail(rule::kMutexMisuse,
                  format("%s unlocks mutex %d, which it does not hold", lane_name(lane), id),
                  "follow each Lock with an Unlock on the same pipe");
    }
    call.core().await_lane(lane);
    mutex->released_by = lane;
    if (checking()) mutex->released = call.clock().once_finished(lane);
}

int allocate_mutex() {
    uint32_t& allocated = current_core->registers.allocated_mutexes;
    const int id = __builtin_ctzll(~uint64_t{allocated});
    allocated |= uint64_t{1} << id;
    return chip().is_950() ? id : 0;
}

void release_mutex(int id) { current_core->registers.allocated_mutexes &= ~(1u << id % 32); }

}  // namespace shmemtest::model
