// Whether any thread of this process could yet do something, as the kernel sees them.
#pragma once

#include <sys/types.h>

#include <set>

namespace shmemtest::model {

using ThreadIds = std::set<pid_t>;

ThreadIds live_threads();
// For the threads of libraries and of the model, which end no wait of the program's.
void leave_out_threads(const ThreadIds& ids);
// A thread that calls the model counts, whoever made it.
void count_this_thread();
bool has_several_threads();
// Whether every thread but these sleeps until another thread of this process wakes it.
bool all_threads_sleep_but(const ThreadIds& awake);

}  // namespace shmemtest::model
