// Barriers across ranks, for cores and for hosts. Neither kind completes UDMA requests.
#include <cstring>

#include "aclshmem/host.h"
#include "ascendc/ffts.h"
#include "ascendc/pipe_flags.h"
#include "ascendc/tensor.h"
#include "shmem/barrier_users.h"
#include "shmem/collective.h"
#include "shmem/from_host.h"
#include "shmem/symmetric.h"
#include "shmem/teams.h"
#include "simulation/cores/core_pool.h"
#include "simulation/cores/launch.h"
#include "simulation/scheduler.h"

namespace shmemtest::model {
namespace {

Place place_of(int pe) {
    const int slot = job().slot_of_pe[pe];
    return {simulation().slots[slot].collective.site, Actor::of(slot, 0, Actor::kHost)};
}

void compare_collective_calls() {
    const auto call_of = [](int pe) -> auto& {
        return simulation().slots[job().slot_of_pe[pe]].collective;
    };
    const CollectiveCall& first = call_of(0);
    for (int pe = 1; pe < process.pe_count; ++pe) {
        const CollectiveCall& other = call_of(pe);
        if (std::strcmp(first.name, other.name) != 0) {
            return report(
                {rule::kCollectiveMismatch,
                 format("rank 0 is in %s while rank %d is in %s", first.name, pe, other.name),
                 "make the same allocations, frees and barriers on every rank, in the same order",
                 {place_of(0), place_of(pe)}});
        }
        if (first.bytes != other.bytes || first.detail != other.detail) {
            const std::string sizes =
                first.bytes != other.bytes
                    ? format("%lu bytes on rank 0 and %lu on rank %d", first.bytes, other.bytes, pe)
                    : format("other arguments on rank %d than on rank 0", pe);
            return report({rule::kAsymmetricAllocation,
                           format("%s is called with %s, so the heaps no longer match", first.name,
                                  sizes.c_str()),
                           "pass the same arguments on every rank",
                           {place_of(0), place_of(pe)}});
        }
    }
}

Rendezvous& rendezvous_of(aclshmem_team_t handle, const Team& team) {
    if (handle == ACLSHMEM_TEAM_WORLD) return job().device_barrier;
    Locked locked;
    return job().team_barriers[{team.start, team.stride, team.size, handle}];
}

// Orders what each core's scalar unit has seen finish. Only a mixed kernel's drains the pipes.
void meet_cores(Call& call, aclshmem_team_t handle, bool vector_only) {
    Core& core = call.core();
    Launch& launch = core.launch();
    if ((vector_only && !core.is_vector()) || call.removed() || !check_initialised(call)) return;
    const auto team = find_team(handle);
    if (!team) {
        return call.fail(
            rule::kBadArgument,
            format("a barrier names team %d, which rank %d does not have", handle, process.pe),
            "pass a team from a split that has not been destroyed");
    }
    if (launch.type.is_mix) require_ffts_address(call);
    if (!check_all_blocks_can_meet(call, team->size > 1)) return;
    // A kernel with cube cores meets in hardware, and not in SHMEM's pool of flags.
    if (launch.cube_cores() == 0 && launch.vector_cores() > ACLSHMEM_MAX_AIV_PER_NPU) {
        call.fail(rule::kTooManyCores,
                  format("a SHMEM barrier is called by %u vector cores; it has room for %d",
                         launch.vector_cores(), ACLSHMEM_MAX_AIV_PER_NPU),
                  format("launch at most %d blocks", ACLSHMEM_MAX_AIV_PER_NPU));
    }
    if (launch.cube_cores() > 0) drain_all_pipes(core);
    core.count_step();
    note_progress();
    trace(call, kScalar);

    const BarrierUse use(call, handle);
    Rendezvous& ranks = rendezvous_of(handle, *team);
    Meeting& cores = launch.barrier;
    const uint64_t generation = ranks.generation;
    if (checking()) cores.gathered.join(core.clock.release(kScalar));
    if (++cores.arrived == (vector_only ? launch.vector_cores() : launch.cores.size())) {
        Locked locked;
        if (arrive(ranks, process.pe, team->size, std::exchange(cores, {}).gathered)) {
            for (int member = 0; member < team->size; ++member)
                nudge_device(job().slot_of_pe[team->world_pe(member)]);
            dispatch();
        }
    }
    const char* what = !vector_only && core.is_vector() && launch.cube_cores() > 0
                           ? "a SHMEM barrier that the cube cores must call too "
                             "(aclshmemx_barrier_all_vec is for vector cores alone)"
                           : "a SHMEM barrier";
    core.meet([&] { return ranks.generation != generation; }, {Awaited::kBarrier, what},
              call.site());
    ++core.barriers_passed;
    if (checking()) core.clock.adopt(ranks.result);
    core.maybe_switch();
}

void barrier(aclshmem_team_t team, bool vector_only) {
    if (team == ACLSHMEM_TEAM_INVALID || process.slot < 0) return;
    if (current_core) {
        Call call("barrier");
        return meet_cores(call, team, vector_only);
    }
    if (team != ACLSHMEM_TEAM_WORLD) aclshmemx_barrier_on_stream(team, nullptr);
    HostCall call("aclshmem_barrier_all");
    await_shmem_stream(call);
    if (team != ACLSHMEM_TEAM_WORLD || !check_initialised(call)) return;
    const BarrierUse use(call, team);
    meet_hosts(call);
}

}  // namespace

void meet_hosts_at(Rendezvous& rendezvous, HostCall& call, int pe, int pe_count) {
    const uint64_t generation = rendezvous.generation;
    trace(call, kScalar);
    if (arrive(rendezvous, pe, pe_count, checking() ? call.clock().release(kScalar) : Clock{})) {
        if (&rendezvous != &job().init) compare_collective_calls();
        for (int peer = 0; peer < pe_count; ++peer) release_host(job().slot_of_pe[peer]);
    }
    host_wait([&] { return rendezvous.generation != generation; },
              {Awaited::kHostCollective, format("the other ranks in %s", call.name)}, call.site());
    call.clock().acquire(kScalar, rendezvous.result);
}

void meet_hosts(HostCall& call, uint64_t bytes, uint64_t detail) {
    CollectiveCall& mine = own_slot().collective = {"", "", bytes, detail, call.site()};
    std::snprintf(mine.name, sizeof mine.name, "%s", call.name);
    meet_hosts_at(job().host_barrier, call, process.pe, process.pe_count);
}

}  // namespace shmemtest::model

using namespace shmemtest::model;

void aclshmem_barrier(aclshmem_team_t team) { barrier(team, false); }
void aclshmem_barrier_all() { barrier(ACLSHMEM_TEAM_WORLD, false); }
void aclshmemx_barrier_vec(aclshmem_team_t team) { barrier(team, true); }
void aclshmemx_barrier_all_vec() { barrier(ACLSHMEM_TEAM_WORLD, true); }
void aclshmem_sync(aclshmem_team_t team) { aclshmem_barrier(team); }
void aclshmem_sync_all() { aclshmem_barrier_all(); }

void aclshmemx_barrier_on_stream(aclshmem_team_t team, aclrtStream stream) {
    run_from_host("barrier", [team] { aclshmem_barrier(team); }, stream);
}

void aclshmemx_barrier_all_on_stream(aclrtStream stream) {
    aclshmemx_barrier_on_stream(ACLSHMEM_TEAM_WORLD, stream);
}

// Drains this core's pipes and flushes its cache. Does not wait for UDMA.
void aclshmem_quiet() {
    Call call("aclshmem_quiet");
    if (call.on_host() || call.removed()) return;
    if (checking()) call.site();  // Makes the call known to mutation tests.
    drain_all_pipes(call.core());
    flush_whole_cache();
}

void aclshmem_fence() { aclshmem_quiet(); }
