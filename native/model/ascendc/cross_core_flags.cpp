// Synchronisation between the cores of one kernel.
#include "ascendc/cross_core_flags.h"

#include <algorithm>

#include "ascendc/ffts.h"
#include "ascendc/pipe_flags.h"
#include "simulation/call.h"
#include "simulation/cores/core_pool.h"
#include "simulation/cores/launch.h"

namespace shmemtest::model {
namespace {

constexpr int kIds = 16;
constexpr size_t kCounterLimit = 15;
enum Mode { kAllOfKind = 0, kVectorsOfBlock = 1, kCubeAndVectors = 2, kCubeAndOneVector = 4 };

using Token = CrossCoreFlags::Token;

// The receivers' counters rise once every sender has set.
struct Route {
    std::vector<Core*> senders;
    std::vector<Core*> receivers;
    int id;
};

Route route(Core& core, int mode, int id) {
    const Launch& launch = core.launch();
    std::vector<Core*> same_kind, block_vectors, block_cube;
    for (Core* other : launch.cores) {
        if (other->kind == core.kind) same_kind.push_back(other);
        if (launch.block_of(*other) != launch.block_of(core)) continue;
        (other->is_vector() ? block_vectors : block_cube).push_back(other);
    }
    if (mode == kAllOfKind) return {same_kind, same_kind, id};
    if (mode == kVectorsOfBlock) return {block_vectors, block_vectors, id};
    if (mode == kCubeAndVectors) {
        return core.is_vector() ? Route{block_vectors, block_cube, id}
                                : Route{block_cube, block_vectors, id};
    }
    if (core.is_vector())
        return {{&core}, block_cube, id + kIds * (core.index % launch.type.vector_cores)};
    const size_t which = id / kIds;
    if (which >= block_vectors.size()) return {{&core}, {}, id};
    return {{&core}, {block_vectors[which]}, id % kIds};
}

// The vendor's manual forbids them all. But its own examples, which it tests on both chips, join
// all the cores of a __vector__ kernel, so under the compiler's default that is only a warning.
void require_mix_kernel(Call& call, bool joins_all_of_kind) {
    const KernelType& type = call.core().launch().type;
    if (type.is_mix) return require_ffts_address(call);
    const bool is_tolerated = joins_all_of_kind && call.core().is_vector() && type.sets_ffts;
    call.fail(
        rule::kNeedsMixKernel,
        format(
            "%s is used in a kernel that is not of a MIX type%s", call.name,
            is_tolerated ? "; the vendor's manual forbids that, although its examples do it" : ""),
        format("change the kernel's type to %s",
               call.core().is_vector() ? "__mix__(0, 1), which is KERNEL_TYPE_MIX_AIV_1_0"
                                       : "__mix__(1, 0), which is KERNEL_TYPE_MIX_AIC_1_0"),
        is_tolerated);
}

int checked_id(Call& call, int mode, int id) {
    require_mix_kernel(call, mode == kAllOfKind);
    const bool known_mode =
        mode <= kCubeAndVectors || (mode == kCubeAndOneVector && chip().is_950());
    if (!known_mode) {
        call.fail(rule::kBadArgument,
                  format("the %s has no cross-core mode %d", chip().name.c_str(), mode),
                  "use mode 0, 1 or 2");
    }
    const int ids = mode == kCubeAndOneVector && !call.core().is_vector() ? 2 * kIds : kIds;
    if (id >= ids) {
        call.fail(rule::kCrossCoreId,
                  format("cross-core flag id %d is past the last, %d; the chip silently uses %d",
                         id, ids - 1, id % ids),
                  "reuse a few ids in rotation; 0 to 10 are free for kernels");
    }
    return id % ids;
}

void deliver(Call& call, const Route& route, int mode, int id) {
    const auto has_set = [&](Core* sender) {
        return !sender->part<CrossCoreFlags>().unpartnered[{mode, id}].empty();
    };
    if (route.receivers.empty() ||
        !std::all_of(route.senders.begin(), route.senders.end(), has_set))
        return;
    Token combined = call.core().part<CrossCoreFlags>().unpartnered[{mode, id}].front();
    for (Core* sender : route.senders) {
        auto& sets = sender->part<CrossCoreFlags>().unpartnered[{mode, id}];
        combined.clock.join(sets.front().clock);
        sets.pop_front();
    }
    for (Core* receiver : route.receivers) {
        auto& counter = receiver->part<CrossCoreFlags>().counters[route.id];
        // A count is gone only if this set is ordered after the wait that took it.
        while (!counter.waits.empty() && combined.clock.contains(counter.waits.front()))
            counter.waits.pop_front();
        const size_t highest = counter.tokens.size() + counter.waits.size() + 1;
        if (highest > kCounterLimit && !counter.waits.empty()) counter.waits.pop_front();
        counter.tokens.push_back(combined);
        receiver->pass_ready_stalls();
        if (highest <= kCounterLimit) continue;
        call.fail(
            rule::kCrossCoreOverflow,
            format("cross-core flag %d can be set %zu times before %s waits; its counter holds %zu",
                   id, highest, describe_actor(receiver->clock.core()).c_str(), kCounterLimit),
            "make the setter wait for a flag in return, so that it cannot run so far ahead");
    }
}

}  // namespace

void CrossCoreFlags::on_retire(Core& core) {
    const auto leftover = [&](int id, const Tokens& tokens, const std::string& because,
                              const char* fix) {
        if (tokens.empty() || already_reported(rule::kCrossCoreLeftover, tokens.back().origin.site))
            return;
        report(
            {rule::kCrossCoreLeftover,
             format("the kernel ends with %zu set(s) of cross-core flag %d left over, because %s; "
                    "that is undefined, and a later kernel may take them for its own",
                    tokens.size(), id, because.c_str()),
             fix,
             {tokens.back().origin}});
    };
    for (const auto& [id, counter] : counters)
        leftover(id, counter.tokens, describe_actor(core.clock.core()) + " never waits for it",
                 "on that core, make as many CrossCoreWaitFlag calls as it gets sets");
    for (const auto& [key, tokens] : unpartnered)
        leftover(key.second, tokens,
                 format("the other side of mode %d never takes part", key.first),
                 "make every core that this mode joins set the flag equally often, in a kernel "
                 "type that has them all");
}

void cross_core_set(uint8_t mode, pipe_t named, uint16_t given_id) {
    Call call("CrossCoreSetFlag");
    Core& core = call.core();
    core.count_step();
    if (call.removed()) return;
    const int id = checked_id(call, mode, given_id);
    const Pipe pipe = named == PIPE_ALL ? kScalar : pipe_of(named);
    if (named == PIPE_ALL || (named == PIPE_S && mode != kCubeAndOneVector)) {
        call.fail(rule::kBadArgument,
                  format("CrossCoreSetFlag cannot follow %s in mode %d",
                         named == PIPE_S ? "PIPE_S" : "PIPE_ALL", mode),
                  "name the pipe whose work the other core needs, such as PIPE_MTE3");
    }
    on_pipe(call, pipe, [=, &core](Call& call) {
        core.flags_set |= 1u << id;
        core.part<CrossCoreFlags>().unpartnered[{mode, id}].push_back(
            {checking() ? core.clock.release(pipe) : Clock{},
             {call.site(), core.clock.core().on(pipe)},
             trace(call, pipe)});
        // After that finding, a core waits only for itself.
        const bool can_meet = mode != kAllOfKind || check_all_blocks_can_meet(call);
        deliver(call, can_meet ? route(core, mode, id) : Route{{&core}, {&core}, id}, mode, id);
    });
}

void cross_core_wait(uint8_t mode, pipe_t named, uint16_t given_id) {
    Call call("CrossCoreWaitFlag");
    Core& core = call.core();
    if (call.removed()) return;
    const int id = checked_id(call, mode, given_id);
    const Pipe pipe =
        chip().cross_core_wait_is_per_pipe && named != PIPE_ALL ? pipe_of(named) : kScalar;
    const auto try_pass = [&core, id, pipe, site = call.site()] {
        auto& [counter, waits] = core.part<CrossCoreFlags>().counters[id];
        if (counter.empty()) return false;
        core.clock.acquire(pipe, counter.front().clock);
        trace(core.clock.core().on(pipe), "CrossCoreWaitFlag", site, counter.front().arrow);
        counter.pop_front();
        if (checking()) waits.push_back(core.clock.issue(pipe));
        return true;
    };
    core.count_step();
    core.maybe_switch();
    if (core.is_stalled(pipe) || !try_pass())
        core.stall(
            pipe,
            {try_pass, {Awaited::kCrossCoreFlag, format("cross-core flag %d", id)}, call.site()});
}

// The vendor's library makes it of a flag in mode 0.
void sync_pipes_of_all(pipe_t from, pipe_t to) {
    constexpr uint16_t kFlagOfSyncAll = 14;
    if (from == PIPE_ALL && to == PIPE_ALL) return sync_all(true);
    Call call("SyncAll");
    if (!call.core().is_vector()) return;
    if (!chip().is_950()) {
        call.fail(rule::kApiMissing, format("the %s has no SyncAllConfig", chip().name.c_str()),
                  "use SyncAll()");
    }
    pipe_barrier(from);
    cross_core_set(kAllOfKind, from == PIPE_ALL ? PIPE_MTE3 : from, kFlagOfSyncAll);
    cross_core_wait(kAllOfKind, to, kFlagOfSyncAll);
}

// Drains every pipe of the cores that take part. Does not flush their scalar caches.
void sync_all(bool vector_only) {
    Call call("SyncAll");
    Core& core = call.core();
    Launch& launch = core.launch();
    if ((vector_only && !core.is_vector()) || call.removed()) return;
    require_mix_kernel(call, vector_only);
    drain_all_pipes(core);
    if (!check_all_blocks_can_meet(call)) return;
    core.count_step();
    core.maybe_switch();
    trace(call, kScalar);

    Meeting& meeting = vector_only ? launch.vector_sync : launch.full_sync;
    const bool lacks_a_kind =
        !vector_only && (launch.cube_cores() == 0 || launch.vector_cores() == 0);
    const uint64_t generation = meeting.generation;
    if (checking()) meeting.gathered.join(core.clock.release(kScalar));
    if (++meeting.arrived == (vector_only ? launch.vector_cores() : launch.cores.size()) &&
        !lacks_a_kind) {
        meeting.gathered.settle();
        meeting = {0, generation + 1, {}, meeting.gathered};
    }
    core.meet(
        [&] { return meeting.generation != generation; },
        {Awaited::kSyncAll, lacks_a_kind ? "SyncAll<false>, which needs both cube and vector cores"
                                         : "the other cores in SyncAll"},
        call.site());
    core.clock.acquire(kScalar, meeting.result);
}

}  // namespace shmemtest::model
