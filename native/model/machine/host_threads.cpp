#include "machine/host_threads.h"

#include <thread>

#include "machine/call.h"

namespace shmemtest::model {

CoreClock& host_clock() {
    static CoreClock& clock = *new CoreClock(Actor::of(process.slot, 0, Actor::kHost));
    return clock;
}

HostCall::HostCall(const char* name) : Call(name) {
    machine().mid_change = checking();
    static const std::thread::id first_thread = std::this_thread::get_id();
    if (std::this_thread::get_id() != first_thread) own_slot().threaded = true;
}

}  // namespace shmemtest::model
