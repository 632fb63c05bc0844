// What a host's own code does to memory that is not, or not now, its to use.
#pragma once

#include "checker/finding.h"

namespace shmemtest::model {

// Puts a handler in front of the process's own, which still gets the faults that are real.
void catch_memory_faults();

// `bytes` is 0 if it is not known.
void report_device_pointer(SiteId site, uint64_t address, uint64_t bytes, bool writes);

}  // namespace shmemtest::model
