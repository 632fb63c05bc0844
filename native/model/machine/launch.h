// One kernel launch, from <<<>>> until its last core returns.
#pragma once

#include <vector>

#include "machine/core.h"

namespace shmemtest::model {

// Where the cores of one launch meet.
struct Meeting {
    uint32_t arrived = 0;
    uint64_t generation = 0;
    Clock gathered;
    Clock result;
};

struct Launch {
    // Tells the launcher, which then misses finish() however the process ends.
    void announce() const;
    // Takes the stream's cores and makes them runnable.
    void start(int stream, const Clock& before);
    bool has_returned() const;
    // Adds everything that the kernel did to the stream's clock.
    void finish(Clock& after);

    uint32_t vector_cores() const { return blocks * type.vector_cores; }
    uint32_t cube_cores() const { return blocks * type.cube_cores; }
    Core& vector_core(int index) const { return *cores[index]; }
    Core& cube_core(int index) const { return *cores[vector_cores() + index]; }
    int block_of(const Core& core) const {
        return core.is_vector() ? core.index / type.vector_cores : core.index;
    }

    const char* name;
    KernelType type;
    uint32_t blocks;
    KernelEntry vector_entry;
    KernelEntry cube_entry;
    std::vector<uint8_t> arguments;
    SiteId site;
    std::function<void()> builtin = {};  // The body of a kernel of SHMEM's own.

    std::vector<Core*> cores = {};
    Meeting barrier = {};
    Meeting vector_sync = {};
    Meeting full_sync = {};
};

}  // namespace shmemtest::model
