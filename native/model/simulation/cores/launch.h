// One kernel launch, from <<<>>> until its last core returns.
#pragma once

#include <vector>

#include "simulation/cores/core.h"

namespace shmemtest::model {

// Where the cores of one launch meet.
struct Meeting {
    uint32_t arrived = 0;
    uint64_t generation = 0;
    Clock gathered;
    Clock result;
};

struct Launch {
    static constexpr uint32_t kMaxBlocks = 65535;

    // Numbers it and tells the launcher, which then misses finish() however the process ends.
    void announce();
    void announce_end() const;
    // Makes the first wave of blocks runnable.
    void start(int on_stream, const Clock& stream_clock);
    // Starts the next wave, if the last has returned and there is another.
    bool has_returned();
    // Adds everything that the kernel did to the stream's clock.
    void finish(Clock& after);

    uint32_t vector_cores() const { return blocks * type.vector_cores; }
    uint32_t cube_cores() const { return blocks * type.cube_cores; }
    uint32_t block_of(const Core& core) const {
        return first_block + (core.is_vector() ? core.index / type.vector_cores : core.index);
    }
    Place place() const { return {site, Actor::of(process.slot, 0, Actor::kHost)}; }

    const char* name;
    KernelType type;
    uint32_t blocks;
    KernelEntry vector_entry;
    KernelEntry cube_entry;
    std::vector<uint8_t> arguments;
    SiteId site;
    std::function<void()> builtin = {};  // The body of a kernel of SHMEM's own.

    uint64_t serial = 0;  // Rises with each launch of the process.
    int stream = 0;
    Clock before = {};  // What the stream had done when it got here.
    Clock done = {};    // What the waves that have returned did.

    // The wave that is running, of whose blocks those below `placed_blocks` have physical cores.
    std::vector<Core*> cores = {};
    uint32_t first_block = 0;
    uint32_t end_block = 0;
    uint32_t placed_blocks = 0;

    bool has_gathered = false;  // Whether some core has waited for all the blocks.
    bool has_met_ranks = false;
    Meeting barrier = {};
    Meeting vector_sync = {};
    Meeting full_sync = {};
};

}  // namespace shmemtest::model
