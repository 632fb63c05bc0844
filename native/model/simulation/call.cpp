#include "simulation/call.h"

#include <charconv>

#include "checker/probe.h"
#include "simulation/cores/launch.h"
#include "simulation/cores/outlook.h"
#include "simulation/journal.h"
#include "simulation/memory/memory.h"
#include "simulation/scheduler.h"

namespace shmemtest::model {
namespace {

// The trace lists this many byte ranges of a strided copy.
constexpr size_t kTracedBytesLength = 200;
constexpr size_t kPutRecordLength = 200;

void write_trace(Actor actor, const char* name, SiteId site, Arrow starts, Arrow ends,
                 const std::string& bytes) {
    const char* pipe = actor.is_host() || actor.is_udma() ? "" : pipe_name(actor.pipe());
    journal(format(
        R"({"type":"event","turn":%lu,%s,"pipe":"%s","name":"%s","site":%lu,"starts":%lu,"ends":%lu,"bytes":"%s"})",
        simulation().turns, actor_members(actor).c_str(), pipe, name, site, starts, ends,
        bytes.c_str()));
}

// Of the variables that a kernel's cores share, which start with their initial values.
Shadow& shadow_of_globals() {
    static Shadow& shadow = *new Shadow;
    return shadow;
}

Probe::Event event_of(const Access& access) {
    if (!access.has(Access::kWrite))
        return access.has(Access::kGlobal) ? Probe::Event::kRead : Probe::Event::kOther;
    if (access.has(Access::kGlobal)) return Probe::Event::kGlobalWrite;
    const bool is_store =
        access.stamp.actor.pipe() == kScalarStore && !access.has(Access::kScratch);
    return is_store ? Probe::Event::kLocalStore : Probe::Event::kOther;
}

}  // namespace

Observer observer(Core& core, Pipe pipe) {
    return {core.clock, pipe, settings().auto_sync && core.launch().type.auto_sync, core.last_edge};
}

bool Call::is_removed() {
    for (const SiteId removed : control().removed_sites) {
        if (removed == 0) break;
        if (removed == site()) return true;
    }
    return false;
}

void Call::fail(Rule rule, const std::string& message, const std::string& fix, bool warning) {
    if (already_reported(rule, site(), warning)) return;
    report({rule, message, fix, {{site(), clock().core()}}, warning});
}

Operation::Operation(Call& call, Pipe pipe, uint16_t traits) : call_(call), pipe_(pipe) {
    if (!call.on_host()) {
        call.core().await_pipe(pipe, call.name);
        // The compiler would make this access wait for the work that it depends on.
        if (traits & Access::kAutoSynced && call.core().has_queued_work())
            call.core().await_all_pipes();
    }
    if (!checking()) return;
    CoreClock& clock = call.clock();
    if (pipe == kVector && chip().vector_pipe_in_order) clock.drain(kVector);
    const bool scalar_access = !call.on_host() && (pipe == kScalar || pipe == kScalarStore);
    access_.stamp = scalar_access ? clock.scalar_access(pipe) : clock.issue(pipe);
    access_.site = call.site();
    access_.order = ++simulation().order;
    access_.traits = traits;
    if (pipe == kMte2 || pipe == kMte3 || pipe == kFix) access_.issuer = clock.issue(kScalar);
    if (pipe == kMte2) access_.fetch = Shared<Fetch>(Fetch{});
    if (pipe == kScalarStore) pipe_ = kScalar;
}

Operation::Operation(Call& call, Stamp request) : call_(call), pipe_(kScalar) {
    if (!checking()) return;
    access_.stamp = request;
    access_.issuer = call.clock().issue(kScalar);
    access_.site = call.site();
    access_.issued = access_.order = ++simulation().order;
}

Operation::~Operation() {
    if (checking()) looks_.conclude(access_, who());
    if (checking() && !call_.on_host()) keep_shadow_small();
    if (settings().trace)
        write_trace(access_.core(), call_.name, access_.site, arrow_, 0, traced_bytes_);
}

Observer Operation::who() const {
    return call_.on_host() ? Observer{call_.clock(), pipe_} : observer(call_.core(), pipe_);
}

Reader& Operation::reader() const {
    return call_.on_host() ? reader_of(access_.core()) : call_.core().reader;
}

Shadow& Operation::shadow_holding(uint64_t address) const {
    if (layout::is_global(address)) return shadow_of(address);
    Core* holder = call_.core().holder_of(address);
    return holder ? holder->local_shadow : shadow_of_globals();
}

Access Operation::access_to(uint64_t address, uint16_t traits) const {
    Access access = access_;
    access.traits |= traits;
    if (!layout::is_global(address)) return access;
    access.traits |= Access::kGlobal;
    access.after = reader().last_wait;
    const bool cached =
        !call_.on_host() && pipe_ == kScalar && !access.is_udma() && !access.has(Access::kUncached);
    if (cached && access.has(Access::kWrite)) access.traits |= Access::kDirty;
    return access;
}

void Operation::record(uint64_t address, uint64_t bytes, const Access& access, Taints* found) {
    Shadow& shadow = shadow_holding(address);
    const bool cached = access.has(Access::kGlobal) && !call_.on_host() && pipe_ == kScalar &&
                        !access.is_udma() && !access.has(Access::kUncached | Access::kWait);
    if (cached) call_.core().cache.touch(shadow, address, bytes, access);
    record_access(shadow, address, bytes, access, who(),
                  &shadow == &shadow_of_globals() ? nullptr : found);
    if (settings().trace && traced_bytes_.size() < kTracedBytesLength) {
        traced_bytes_ += (access.has(Access::kWrite) ? "writes " : "reads ") +
                         describe_bytes(address, bytes) + "; ";
    }
}

Taints Operation::record_read(uint64_t address, uint64_t bytes, Access& access) {
    if (Probe* probe = Probe::current())
        probe->see(event_of(access), address, bytes, access, who());
    Taints found;
    if (!access.has(Access::kGlobal)) {
        // Whatever a pipe makes of a value can outlive the next read of its source.
        if (pipe_ != kScalar) reader().last_effect = access.order;
        record(address, bytes, access, &found);
        return found;
    }
    const uint64_t lacked = looks_.judge(address, bytes, access, who());
    record(address, bytes, access, &found);
    reader().last_read = access.order;
    if (lacked != 0 && !call_.on_host() && pipe_ == kScalar)
        call_.core().cache.backdate(address, bytes, lacked);
    return found;
}

void Operation::read(uint64_t address, uint64_t bytes, uint16_t traits) {
    if (!checking() || bytes == 0) return;
    Access access = access_to(address, traits);
    require_defined(record_read(address, bytes, access), address, access);
}

Taints Operation::fetch(uint64_t address, uint64_t bytes, uint16_t traits) {
    if (!checking() || bytes == 0) return {};
    Access access = access_to(address, traits);
    return pass_on(record_read(address, bytes, access), address, bytes, access);
}

void Operation::write(uint64_t address, uint64_t bytes, uint16_t traits, uint64_t signal_value) {
    if (!checking() || bytes == 0) return;
    Access access = access_to(address, Access::kWrite | traits);
    access.signal_value = signal_value;
    if (Probe* probe = Probe::current())
        probe->see(event_of(access), address, bytes, access, who());
    if (access.has(Access::kFree)) settle_host_reads(access.core());
    Taints found;
    record(address, bytes, access, &found);
    require_defined(found, address, access);
    if (!access.has(Access::kGlobal) || access.has(Access::kFree)) return;
    if (!access.has(Access::kSignal)) reader().last_effect = access.order;
    if (access.has(Access::kLandsLater)) return;
    Shared<Clock> published;
    if (!access.has(Access::kDirty))
        published = completion(address, access.has(Access::kStrided) ? UINT32_MAX : bytes);
    add_version(shadow_of(address), address, bytes, access, published);
    count_write(access.core());
}

void Operation::fill(uint64_t address, uint64_t bytes, uint8_t value) {
    write(address, bytes);
    if (checking() && bytes > 0) note_fill(shadow_of(address), address, bytes, value);
}

void Operation::taint(uint64_t address, const Taints& taints) {
    if (!taints.empty())
        apply_taints(shadow_holding(address), address, taints, access_to(address, Access::kWrite));
}

void Operation::copy(uint64_t to, uint64_t from, uint64_t bytes, uint16_t traits_of_write) {
    const Taints taints = fetch(from, bytes);
    write(to, bytes, traits_of_write);
    taint(to, taints);
}

// Only a write of one unit has finished when any of it is seen.
Shared<Clock> Operation::completion(uint64_t address, uint64_t bytes) {
    if (!known_) known_ = Shared<Clock>(call_.clock().known(pipe_));
    if (address + bytes > unit_end(address)) return known_;
    const EventSet::Run itself{access_.stamp.actor, access_.stamp.tick, access_.stamp.tick};
    return Shared<Clock>(known_->with(&itself, &itself + 1));
}

void queue_work(Call& call, Pipe pipe, std::function<void(Call&)> work) {
    Core& core = call.core();
    core.queue(pipe, [&core, name = call.name, site = call.site(), issue = core.clock.note_issue(),
                      work = std::move(work)]() mutable {
        Call later(name, core, site);
        end_showing();
        core.clock.swap(issue);
        work(later);
        core.clock.swap(issue);
        end_showing();
    });
}

Arrow trace(Actor actor, const char* name, SiteId site, Arrow ends) {
    if (!settings().trace) return 0;
    const Arrow starts = ++simulation().order;
    write_trace(actor, name, site, starts, ends, "");
    return starts;
}

void log_put(Call& call, const void* to, const void* from, uint64_t bytes, int pe) {
    if (!settings().log_puts || bytes == 0) return;
    // Without format(), which would take longer than a small put does.
    std::string record;
    record.reserve(kPutRecordLength);
    record.append(R"({"type":"put",)").append(actor_members(call.clock().core()));
    const auto add = [&](const char* key, auto number) {
        char digits[24];
        record.append(key).append(digits, std::to_chars(digits, std::end(digits), number).ptr);
    };
    add(R"(,"peer":)", pe);
    add(R"(,"target":)", address_of(to));
    add(R"(,"source":)", address_of(from));
    add(R"(,"bytes":)", bytes);
    add(R"(,"site":)", call.site());
    journal(record += '}');
}

void announce_writes_anywhere() {
    // One fence serves them all.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (int slot = 0; slot < simulation().slots_used; ++slot) {
        if (!simulation().slots[slot].watchers.empty()) wake_watchers(layout::heap_of(slot));
    }
}

void announce_write(uint64_t address) {
    if (current_core) current_core->looping.note_write(address);
    wake_watchers(address);
}

void wake_watchers(uint64_t address) {
    if (!layout::is_heap(address)) return;
    // Pairs with a waiter's registering itself and then reading its word again.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    const Watchers& watchers = simulation().slots[layout::slot_of(address)].watchers;
    if (watchers.empty()) return;
    Locked locked;
    watchers.for_each(nudge_device);
    dispatch();
}

}  // namespace shmemtest::model
