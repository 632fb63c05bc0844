// Runs a launch's blocks on the model's cores, in as many waves as that takes.
#include <algorithm>
#include <map>

#include "simulation/call.h"
#include "simulation/cores/core_pool.h"
#include "simulation/cores/launch.h"
#include "simulation/extensions.h"
#include "simulation/journal.h"

namespace shmemtest::model {
namespace {

// Per stream. More than any card has, so blocks that must meet are all in one wave.
constexpr uint32_t kWaveVectorCores = 80;
constexpr uint32_t kWaveCubeCores = 40;

// A core keeps its identity from launch to launch, as its clock must.
Core& core_for(int stream, CoreKind kind, int index) {
    static auto& cores = *new std::map<std::tuple<int, CoreKind, int>, Core>;
    return cores.try_emplace({stream, kind, index}, stream, kind, index).first->second;
}

uint32_t blocks_per_wave(const KernelType& type) {
    return type.cube_cores ? kWaveCubeCores : kWaveVectorCores / type.vector_cores;
}

void start_wave(Launch& launch) {
    launch.first_block = launch.end_block;
    const uint32_t blocks =
        std::min(blocks_per_wave(launch.type), launch.blocks - launch.end_block);
    launch.end_block += blocks;
    for (uint32_t index = 0; index < blocks * launch.type.vector_cores; ++index)
        launch.cores.push_back(&core_for(launch.stream, CoreKind::kVector, index));
    for (uint32_t index = 0; index < blocks * launch.type.cube_cores; ++index)
        launch.cores.push_back(&core_for(launch.stream, CoreKind::kCube, index));
    for (Core* core : launch.cores) {
        core->start(launch, core->is_vector() ? launch.vector_entry : launch.cube_entry);
        core->clock.adopt(launch.before);
    }
}

void end_wave(Launch& launch) {
    for (Core* core : launch.cores) {
        extension::cache_flushed(*core);
        if (checking()) launch.done.join(core->clock.release(kScalar));
        core->retire();
    }
    launch.cores.clear();
}

}  // namespace

void Launch::start(int on_stream, const Clock& stream_clock) {
    stream = on_stream;
    before = stream_clock;
    if (checking() && blocks > blocks_per_wave(type)) {
        note(
            format("kernel %s has %u blocks; those a multiple of %u apart share one of the "
                   "model's cores, and were not checked for races with each other",
                   name, blocks, blocks_per_wave(type)));
    }
    add_to_pool(*this);
    start_wave(*this);
}

bool Launch::has_returned() {
    const auto returned = [](const Core* core) { return core->state() == Core::State::kReturned; };
    if (!std::all_of(cores.begin(), cores.end(), returned)) return false;
    if (end_block == blocks) return true;
    end_wave(*this);
    start_wave(*this);
    return false;
}

void Launch::finish(Clock& after) {
    end_wave(*this);
    remove_from_pool(*this);
    after.join(done);
    after.settle();
    announce_writes_anywhere();
    flush_repeats();
    announce_end();
}

}  // namespace shmemtest::model
