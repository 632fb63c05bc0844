// Call stacks in the user's code. Each is sent to the launcher once, which finds its lines.
#pragma once

#include "checker/finding.h"

namespace shmemtest::model {

// A loaded executable or library.
struct Module {
    bool holds(uint64_t address) const { return address >= begin && address < end; }

    std::string path;
    uint64_t path_hash;
    uint64_t bias;
    uint64_t begin;
    uint64_t end;
};

// Returns null for an address in no module.
const Module* module_of(uint64_t address);

// Follows frame pointers, which kernels and the model keep; quick enough for every event.
SiteId kernel_site(const char* call, const Module& module, uint64_t stack_begin,
                   uint64_t stack_end);
// Unwinds. Keeps the frames of `module`, by default the first caller's outside the model.
SiteId unwound_site(const char* call, const Module* module = nullptr, uint64_t faulting_pc = 0);

}  // namespace shmemtest::model
