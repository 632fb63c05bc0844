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
    // Not the model, the C and C++ run times or Python, whose frames are left out.
    bool is_users;
};

// Returns null for an address in no module.
const Module* module_of(uint64_t address);

// Follows frame pointers, which kernels and the model keep; quick enough for every event.
// `module` is the kernel's own, where most frames are.
SiteId kernel_site(const char* call, const Module& module, uint64_t stack_begin,
                   uint64_t stack_end);
// Unwinds, through any number of the user's libraries.
SiteId unwound_site(const char* call);
// The same, from a signal handler.
SiteId crash_site(uint64_t faulting_pc);

}  // namespace shmemtest::model
