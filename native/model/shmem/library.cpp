#include "shmem/library.h"

#include <cstring>
#include <set>

#include "aclshmem/private.h"
#include "ascendc/core.h"
#include "ascendc/ffts.h"
#include "ascendc/pipe_flags.h"
#include "shmem/collective.h"
#include "shmem/engines.h"
#include "shmem/symmetric.h"
#include "shmem/teams.h"
#include "shmemi_host_common.h"
#include "simulation/extensions.h"
#include "simulation/memory/memory.h"
#include "simulation/refusals.h"

namespace shmemtest::model {
namespace {

// Lies in the model's own memory, so reading it is no event for the checker.
struct Visible {
    aclshmem_device_host_state_t state;
    void* heaps[layout::kSlots];
    aclshmemx_team_t teams[kMaxTeams];
} visible;

aclshmem_prof_pe_t profile;
uint64_t instance_id = 0;
std::set<void*> host_side_blocks;

template <class T>
bool holds(const T& object, uint64_t address) {
    return address - address_of(&object) < sizeof object;
}

aclshmem_ub_config_t config_of(const Relay& relay) {
    return {static_cast<int64_t>(address_of(relay.buffer)), relay.bytes, relay.event_id};
}

void show_teams() {
    for (int handle = 0; handle < kMaxTeams; ++handle) {
        const auto team = find_team(handle);
        aclshmemx_team_t& shown = visible.teams[handle];
        visible.state.team_pools[handle] = team ? &shown : nullptr;
        if (!team) continue;
        std::tie(shown.mype, shown.start, shown.stride, shown.size, shown.team_idx) =
            std::tuple(team->member(process.pe), team->start, team->stride, team->size, handle);
        for (int pe = 0; pe < process.pe_count; ++pe) {
            shown.pe_mapping[pe] = pe < team->size ? team->world_pe(pe) : -1;
            shown.pe_mapping[ACLSHMEM_MAX_PES + pe] = team->member(pe);
        }
    }
}

// Only the rank that the variable names keeps a profile. A bad value means rank 0.
bool is_profiled() {
    const char* chosen = std::getenv("SHMEM_CYCLE_PROF_PE");
    if (chosen == nullptr) return false;
    const long pe = std::strtol(chosen, nullptr, 10);
    return process.pe == (pe >= 0 && pe < ACLSHMEM_MAX_PES ? pe : 0);
}

void print_profile(const aclshmem_prof_pe_t& kept) {
    const double cycles_per_us = chip().is_950() ? 1000 : 50;
    std::printf("%-10s%-10s%-15s%-15s%s\n", "BlockID", "FrameID", "Cycles", "Count", "AvgTime(us)");
    for (int block = 0; block < ACLSHMEM_CYCLE_PROF_MAX_BLOCK; ++block) {
        const auto& [counts, cycles] = kept.block_prof[block];
        for (int frame = 0; frame < ACLSHMEM_CYCLE_PROF_FRAME_CNT; ++frame) {
            if (counts[frame] == 0) continue;
            std::printf("%-10d%-10d%-15ld%-15ld%.3f\n", block, frame, cycles[frame], counts[frame],
                        cycles[frame] / cycles_per_us / counts[frame]);
        }
    }
}

// Both sides come out of the one heap, and kernels reach them alike.
void* note_side(void* block, aclshmem_mem_type_t side) {
    Locked locked(block != nullptr);
    if (block && side == HOST_SIDE) host_side_blocks.insert(block);
    return block;
}

// What aclshmemi_get_state() leads to.
bool is_library_state(uint64_t address, bool store) {
    return holds(profile, address) || (!store && holds(visible, address));
}

MODEL_EXTENDS void offer_state() { extension::is_library_state.add(is_library_state); }

}  // namespace

void refuse_second_instance(const aclshmemx_init_attr_t& attributes) {
    if (process.pe < 0 || attributes.instance_id == instance_id) return;
    give_up(format("the model lacks several SHMEM instances at once: instance %lu starts while "
                   "%lu is live",
                   attributes.instance_id, instance_id),
            "finalise one before starting the next, or use teams");
}

void open_library(const aclshmemx_init_attr_t& attributes) {
    instance_id = attributes.instance_id;
    host_side_blocks.clear();
    aclshmem_device_host_state_t& state = visible.state = {};
    state.mype = process.pe;
    state.npes = process.pe_count;
    for (int pe = 0; pe < process.pe_count; ++pe) {
        visible.heaps[pe] = user_pointer(layout::heap_of(job().slot_of_pe[pe]));
        state.topo_list[pe] = ACLSHMEM_TRANSPORT_MTE | (process.udma ? ACLSHMEM_TRANSPORT_UDMA : 0);
    }
    state.heap_base = visible.heaps[process.pe];
    state.p2p_device_heap_base = visible.heaps;
    state.heap_size = span_of_pool(attributes.local_mem_size);  // Every block lies within it.
    state.is_aclshmem_initialized = state.is_aclshmem_created = true;
    state.sdma_config = {191 << 10, 64, 0};
    state.rdma_config = {190 << 10, 128, 0};
    if (!is_profiled()) return;
    state.profs = &(profile = {});
    profile.pe_id = process.pe;
}

void* library_state() {
    Call call("aclshmemi_get_state");
    check_initialised(call);
    visible.state.mte_config = config_of(default_ub.mte);
    visible.state.udma_config = config_of(default_ub.udma);
    show_teams();
    return &visible.state;
}

void mark_profile(int64_t frame, bool ends) {
    if (frame >= ACLSHMEM_CYCLE_PROF_FRAME_CNT || visible.state.profs == nullptr) return;
    Call call(ends ? "SHMEMI_PROF_END" : "SHMEMI_PROF_START");
    const int block = call.core().index;
    if (frame < 0 || block >= ACLSHMEM_CYCLE_PROF_MAX_BLOCK) {
        return call.fail(
            rule::kGlobalBounds,
            format("%s writes frame %ld of block %d, which is outside the profile", call.name,
                   frame, block),
            format("profile frames from 0, on the first %d blocks", ACLSHMEM_CYCLE_PROF_MAX_BLOCK));
    }
    drain_all_pipes(call.core());
    profile.block_prof[block].cycles[frame] += ends ? system_cycle() : -system_cycle();
    profile.block_prof[block].ccount[frame] += ends;
}

}  // namespace shmemtest::model

using namespace shmemtest::model;

int aclshmemx_finalize(uint64_t id) {
    return process.pe >= 0 && id != instance_id ? refused(ACLSHMEM_INNER_ERROR)
                                                : aclshmem_finalize();
}

int32_t aclshmemi_control_barrier_all() {
    if (process.slot < 0) return ACLSHMEM_NOT_INITED;
    HostCall call("aclshmemi_control_barrier_all");
    if (!check_initialised(call)) return ACLSHMEM_NOT_INITED;
    meet_hosts(call);
    return ACLSHMEM_SUCCESS;
}

void* aclshmemx_malloc(size_t size, aclshmem_mem_type_t side) {
    return note_side(aclshmem_malloc(size), side);
}

void* aclshmemx_calloc(size_t count, size_t size, aclshmem_mem_type_t side) {
    return note_side(aclshmem_calloc(count, size), side);
}

void* aclshmemx_align(size_t alignment, size_t size, aclshmem_mem_type_t side) {
    return note_side(aclshmem_align(alignment, size), side);
}

void aclshmemx_free(void* block, aclshmem_mem_type_t side) {
    if (block == nullptr || process.slot < 0) return;
    if (HostCall call("aclshmemx_free"); host_side_blocks.erase(block) != (side == HOST_SIDE)) {
        call.fail(rule::kBadArgument,
                  format("aclshmemx_free is given %s, but the block is not of that side",
                         side == HOST_SIDE ? "HOST_SIDE" : "DEVICE_SIDE"),
                  "pass the side that it was allocated with");
    }
    aclshmem_free(block);
}

void* aclshmemx_get_heap_base(aclshmem_mem_type_t) {
    return process.pe < 0 ? nullptr : visible.state.heap_base;
}

void aclshmemx_get_prof(aclshmem_prof_pe_t** out, bool verbose) {
    if (process.pe < 0 || visible.state.profs == nullptr) return;
    static aclshmem_prof_pe_t copy;
    {
        Locked locked;
        copy = profile;
    }
    if (out) *out = &copy;
    if (verbose) print_profile(copy);
}

void aclshmemx_show_prof() { aclshmemx_get_prof(nullptr, true); }

// SHMEM asks the runtime for it while it initialises.
uint64_t util_get_ffts_config() { return process.pe < 0 ? 0 : ffts_address(); }
void util_set_ffts_config(uint64_t config) { set_ffts_address(config); }
