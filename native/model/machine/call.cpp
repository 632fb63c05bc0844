#include "machine/call.h"

#include "machine/journal.h"
#include "machine/memory.h"
#include "machine/scheduler.h"

namespace shmemtest::model {
namespace {

// The trace lists this many byte ranges of a strided copy.
constexpr size_t kTracedBytesLength = 200;

void write_trace(Actor actor, const char* name, SiteId site, Arrow starts, Arrow ends,
                 const std::string& bytes) {
    const char* pipe = actor.is_host() || actor.is_udma() ? "" : lane_name(actor.lane());
    journal(format(
        R"({"type":"event","turn":%lu,%s,"pipe":"%s","name":"%s","site":%lu,"starts":%lu,"ends":%lu,"bytes":"%s"})",
        machine().turns, actor_members(actor).c_str(), pipe, name, site, starts, ends,
        bytes.c_str()));
}

}  // namespace

Observer observer(Core& core, Lane lane) {
    return {core.clock, lane, settings().auto_sync, core.last_edge};
}

bool Call::is_removed() {
    for (const SiteId removed : control().removed_sites) {
        if (removed == 0) break;
        if (removed == site()) return true;
    }
    return false;
}

void Call::fail(Rule rule, const std::string& message, const std::string& fix, bool warning) {
    if (already_reported(rule, site())) return;
    report({rule, message, fix, {{site(), clock().core()}}, warning});
}

Operation::Operation(Call& call, Lane lane, uint16_t traits) : call_(call), lane_(lane) {
    if (!call.on_host()) call.core().await_lane(lane);
    if (!checking()) return;
    CoreClock& clock = call.clock();
    if (lane == kVector && chip().vector_pipe_in_order) clock.drain(kVector);
    const bool scalar_access = !call.on_host() && (lane == kScalar || lane == kScalarStore);
    access_.stamp = scalar_access ? clock.scalar_access(lane) : clock.issue(lane);
    access_.site = call.site();
    access_.order = ++machine().order;
    access_.traits = traits;
    if (lane == kScalarStore) lane_ = kScalar;
}

Operation::Operation(Call& call, Stamp request) : call_(call), lane_(kScalar) {
    if (!checking()) return;
    access_.stamp = request;
    access_.issuer = call.clock().issue(kScalar);
    access_.site = call.site();
    access_.order = ++machine().order;
}

Operation::~Operation() {
    if (settings().trace)
        write_trace(access_.core(), call_.name, access_.site, arrow_, 0, traced_bytes_);
}

void Operation::record(uint64_t address, uint64_t bytes, uint16_t traits, uint64_t signal_value) {
    const bool global = layout::is_global(address);
    const bool writes = traits & Access::kWrite;
    const bool flag_sized = global && bytes <= (writes ? kFlagBytes : kPollBytes);
    Access access = access_;
    access.traits |= traits | (flag_sized ? Access::kFlagSized : 0);
    access.signal_value = signal_value;

    Shadow& shadow = global ? shadow_of(address) : call_.core().local_shadow;
    const Observer who =
        call_.on_host() ? Observer{call_.clock(), lane_} : observer(call_.core(), lane_);
    const bool cached = global && !call_.on_host() && lane_ == kScalar && !access.is_udma() &&
                        !access.has(Access::kUncached);
    if (cached && writes) access.traits |= Access::kDirty;
    if (cached) call_.core().cache.touch(shadow, address, bytes, access);
    record_access(shadow, address, bytes, access, who);

    if (!call_.on_host()) {
        if (writes && global) call_.core().polls.note_progress();
        if (!writes && lane_ == kScalar) call_.core().polls.note_scalar_read();
    }
    if (flag_sized && !writes) acquire_flags(address, bytes, access, who);
    if (flag_sized && writes && !access.has(Access::kDirty | Access::kLandsLater)) {
        publish(shadow, address, bytes, completion(), access.has(Access::kAtomic));
    }
    if (settings().trace && traced_bytes_.size() < kTracedBytesLength) {
        traced_bytes_ += (writes ? "writes " : "reads ") + describe_bytes(address, bytes) + "; ";
    }
}

// If the read was no poll, the race just recorded stands, whatever is acquired here.
void Operation::acquire_flags(uint64_t address, uint64_t bytes, const Access& read,
                              const Observer& who) {
    const bool waits = read.has(Access::kWait);
    Polls* polls = call_.on_host() || waits ? nullptr : &call_.core().polls;
    if (polls) polls->note_read(address, read.site);
    if (read.is_udma()) return;
    std::optional<bool> sees_old;
    if (!polls || read.has(Access::kAtomic)) sees_old = read.has(Access::kSeesOldValue);

    std::vector<Shared<Clock>> acquired;
    shadow_of(address).look(address, address + bytes, [&](uint64_t begin, const Cell& cell) {
        const OldValue* old = value_still_visible(cell, who);
        if (old && !sees_old) sees_old = polls->is_on_trial(address, read.site);
        if (old && !*sees_old) old = nullptr;
        if (old)
            call_.core().polls.show(*old, std::max(begin, address),
                                    std::min(cell.end, address + bytes));
        if (const Shared<Clock>& clock = old ? old->published : cell.published)
            acquired.push_back(clock);
    });
    for (const Shared<Clock>& clock : acquired) who.clock.acquire(who.lane, *clock);
}

Shared<Clock> Operation::completion() {
    Clock clock = call_.clock().known(lane_);
    clock.add(access_.stamp.actor, access_.stamp.tick, access_.stamp.tick);
    return Shared<Clock>(std::move(clock));
}

Arrow trace(Actor actor, const char* name, SiteId site, Arrow ends) {
    if (!settings().trace) return 0;
    const Arrow starts = ++machine().order;
    write_trace(actor, name, site, starts, ends, "");
    return starts;
}

void announce_writes_anywhere() {
    for (int slot = 0; slot < machine().slots_used; ++slot) announce_write(layout::heap_of(slot));
}

void announce_write(uint64_t address) {
    if (!layout::is_heap(address)) return;
    // Pairs with a waiter's registering itself and then reading its word again.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    uint64_t watchers = machine().slots[layout::slot_of(address)].watchers;
    if (watchers == 0) return;
    Locked locked;
    for (; watchers != 0; watchers &= watchers - 1) nudge_device(__builtin_ctzll(watchers));
    dispatch();
}

}  // namespace shmemtest::model
