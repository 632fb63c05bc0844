// The host's threads, as actors. Each has a clock of its own, which travels between them through
// whatever they synchronise on.
#pragma once

#include "checker/core_clock.h"

namespace shmemtest::model {

// What the calling host thread knows to have completed.
CoreClock& host_clock();
// Needs the lock.
void learn_from_all_threads();

// The object is any address that stands for a mutex, an atomic or the like, or a name from
// shared_objects.h. None needs the lock.
void release_to(uint64_t object);
void acquire_from(uint64_t object);
void forget_object(uint64_t object);
// Whether those three have anything to do.
bool hosts_are_followed();

// Call the first before making a thread, and the second on it, with one object.
void prepare_new_thread(uint64_t object);
void begin_thread(uint64_t object);
// Call on a thread of the model's own.
void never_follow_this_thread();

}  // namespace shmemtest::model
