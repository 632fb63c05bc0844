// Errors that calls have returned to the program. It has ignored one if it ends with status 0 and
// never did the same thing again with success.
#pragma once

#include <string>

#include "simulation/call.h"

namespace shmemtest::model {

// Each returns the code. `subject` is what a second try would name, such as the stream.
int refused(int code, const void* subject = nullptr, const char* name = __builtin_FUNCTION());
// A copy or fill that is not made leaves wrong data, so ignoring this is an error.
int refused_write(int code, const void* to, const std::string& why,
                  const char* name = __builtin_FUNCTION());
void note_success(const void* subject);
// From here on it is too late to make up for a refused write.
void note_launch();

void note_failed_allocation(Call& call, uint64_t bytes, const std::string& why, const char* fix);
void note_allocation();
// Safe in a signal handler.
bool may_be_failed_allocation(uint64_t address);
// Reports, and returns true, if the address is a failed allocation's null plus an offset.
bool blame_failed_allocation(Call& call, uint64_t address);

// Needs the lock.
void report_ignored_errors();

}  // namespace shmemtest::model
