// Tells the launcher the line on which a rank crashed, then lets the signal take its course.
#pragma once

#include <csignal>

namespace shmemtest::model {

constexpr int kCrashSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

// Sends on what the program has printed, even half a line, since the process may be killed next.
void flush_output();
// Also what std::cout keeps apart from stdio. Only for a thread that will print no more.
void flush_last_output();
void report_crashes();
// Gives this thread a stack for the handler, since a core's own may be what overflowed.
void prepare_thread_for_crashes();

}  // namespace shmemtest::model
