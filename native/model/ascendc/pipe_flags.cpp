#include "ascendc/pipe_flags.h"

#include "ascendc/queues.h"
#include "simulation/call.h"
#include "simulation/cores/launch.h"

namespace shmemtest::model {
namespace {

constexpr int kFirstReservedEventId = 6;

void note_edge(Call& call, Edge edge) {
    if (checking()) call.core().last_edge = {call.site(), ++simulation().order, edge.from, edge.to};
}

// The vendor keeps 6 and 7 for the system. Its compiler adds flags of its own only to and from a
// vector core's scalar unit.
void check_event_id(Call& call, Edge edge, int32_t id) {
    if (id >= 0 && id < kFirstReservedEventId) return;
    const char* fix = "use 0 to 5, or an id from TPipe::AllocEventID";
    if (id < 0 || id >= kEventIds)
        return call.fail(rule::kEventId, format("event id %d is out of range", id), fix);
    const uint32_t lower_ids = (1 << id) - 1;
    const uint32_t taken = call.core().part<Buffers>().ledger.reserved_ids[edge.key()];
    if (taken >> id & 1 || (taken & lower_ids) == lower_ids) return;  // The TPipe gave it out.
    const bool may_clash = settings().auto_sync && call.core().launch().type.auto_sync &&
                           call.core().is_vector() && (edge.from == kScalar || edge.to == kScalar);
    call.fail(rule::kEventId,
              format("event id %d is reserved%s", id,
                     may_clash ? ", and the compiler's auto-sync may use it on this edge" : ""),
              fix, !may_clash);
}

// Returns null when the call does nothing.
Flag* find_flag(Call& call, AscendC::HardEvent event, int32_t id) {
    Core& core = call.core();
    const Edge edge = Edge::of(event);
    core.count_step();
    if (!core.has_pipe(edge.from) || !core.has_pipe(edge.to) || call.removed()) return nullptr;
    check_event_id(call, edge, id);
    return &core.part<PipeFlags>().flag(edge, id & (kEventIds - 1));
}

}  // namespace

Pipe pipe_of(pipe_t named) { return named == PIPE_FIX ? kFix : Pipe(named); }

Edge Edge::of(AscendC::HardEvent event) {
    const int pipes = static_cast<int>(event);
    return {pipe_of(pipe_t(pipes >> 4)), pipe_of(pipe_t(pipes & 15))};
}

void Flag::set(Call& call, bool by_pipe) {
    on_pipe(call, edge.from,
            [this, along = edge, by_pipe](Call& call) { fire(call, along, by_pipe); });
}

void Flag::fire(Call& call, Edge edge, bool by_pipe) {
    Core& core = call.core();
    if (is_set && !already_reported(rule::kDoubleSet, site, call.site())) {
        const Actor actor = core.clock.core().on(edge.from);
        report({rule::kDoubleSet,
                format("%s sets %s id %d twice with no wait between, which can hang the core",
                       describe_actor(actor).c_str(), edge.name().c_str(), id),
                set_by_pipe || by_pipe
                    ? "the TPipe or one of its queues uses this id; take yours from "
                      "TPipe::AllocEventID"
                    : "wait for the first before setting it again, or use another id",
                {{site, actor, "first set"}, {call.site(), actor, "second set"}}});
    }
    is_set = true;
    set_by_pipe = by_pipe;
    set_along = edge;
    if (checking()) {
        site = call.site();
        clock = core.clock.once_finished(edge.from);
        arrow = trace(call, edge.from);
    }
    if (core.is_stalled(edge.to)) core.pass_ready_stalls();
}

void Flag::wait(Call& call) {
    Core& core = call.core();
    const auto try_pass = [this, &core, edge = edge, name = call.name,
                           here = checking() ? call.site() : 0] {
        if (set_along.key() != edge.key() || !std::exchange(is_set, false)) return false;
        if (checking()) core.clock.wait(edge.to, clock);
        trace(core.clock.core().on(edge.to), name, here, arrow);
        return true;
    };
    note_edge(call, edge);
    if (core.is_stalled(edge.to) || !try_pass()) {
        core.stall(edge.to, {try_pass,
                             {Awaited::kPipeFlag,
                              format("%s id %d, which it has not set", edge.name().c_str(), id)},
                             call.site(),
                             true});
    }
}

Flag& PipeFlags::flag(Edge edge, int id) {
    return flags_.try_emplace(edge.key() * kEventIds + id, Flag{edge, id}).first->second;
}

void PipeFlags::on_return(Core& core) {
    for (const auto& [key, flag] : flags_) {
        if (!flag.is_set || already_reported(rule::kLeftoverSet, flag.site)) continue;
        const Actor actor = core.clock.core().on(flag.edge.from);
        report({rule::kLeftoverSet,
                format("%s returns with %s id %d still set, which a later kernel's wait would take "
                       "for its own",
                       describe_actor(actor).c_str(), flag.edge.name().c_str(), flag.id),
                format("before returning add\nAscendC::WaitFlag<AscendC::HardEvent::%s>(%d);",
                       flag.edge.name().c_str(), flag.id),
                {{flag.site, actor}}});
    }
}

void order_pipes(Call& call, Edge edge, uint32_t id) {
    Flag& flag = call.core().part<PipeFlags>().flag(edge, id % kEventIds);
    flag.set(call);
    flag.wait(call);
}

void drain_all_pipes(Core& core) {
    core.await_all_pipes();
    if (checking()) core.clock.drain_all();
}

void set_flag(AscendC::HardEvent event, int32_t id) {
    Call call("SetFlag");
    if (Flag* flag = find_flag(call, event, id)) flag->set(call);
}

void wait_flag(AscendC::HardEvent event, int32_t id) {
    Call call("WaitFlag");
    if (Flag* flag = find_flag(call, event, id)) flag->wait(call);
}

void pipe_barrier(pipe_t named) {
    Call call("PipeBarrier");
    Core& core = call.core();
    core.count_step();
    if (call.removed()) return;
    const Pipe pipe = named == PIPE_ALL ? kScalar : pipe_of(named);
    if (named == PIPE_ALL) {
        drain_all_pipes(core);
    } else if (core.has_queued_work() && core.is_stalled(pipe)) {
        on_pipe(call, pipe, [pipe](Call& call) { call.clock().drain(pipe); });
    } else if (checking()) {
        core.clock.drain(pipe);
    }
    note_edge(call, {pipe, pipe});
    trace(call, pipe);
}

void data_sync_barrier() {
    if (checking()) current_core->clock.wait(kScalar, current_core->clock.once_finished(kScalar));
}

}  // namespace shmemtest::model
