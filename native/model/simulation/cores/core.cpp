#include "simulation/cores/core.h"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>

#include "checker/blame.h"
#include "checker/probe.h"
#include "simulation/call.h"
#include "simulation/cores/core_pool.h"
#include "simulation/cores/launch.h"
#include "simulation/journal.h"
#include "simulation/status.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kSwitchOdds = 4;
constexpr uint32_t kMostTurnsPassedUp = 1024;
// After so many pauses with no host at work and no news for anyone, the polling will not end.
constexpr uint32_t kIdlePausesOfAHang = 64;
constexpr uint64_t kEffortOfAPause = 2048;
constexpr int64_t kNanosecondsPerLook = 100;
// In a probe that waits for a timeout, time runs ever faster.
constexpr int64_t kLooksPerDoubling = 64;
constexpr int64_t kLongestLook = int64_t{1} << 36;

int cores_made = 0;

Actor core_actor(int stream, CoreKind kind, int index) {
    return Actor::of(process.slot, stream,
                     index + (kind == CoreKind::kCube ? Actor::kFirstCubeCore : 0));
}

bool is_any_host_at_work() {
    return std::any_of(
        simulation().slots, simulation().slots + simulation().slots_used, [](const Slot& slot) {
            return slot.host == HostState::kOutside || slot.host == HostState::kExpected;
        });
}

}  // namespace

Core::Core(int stream, CoreKind kind, int index)
    : kind(kind),
      index(index),
      local_base(layout::kLocal + cores_made * layout::kCoreSpan),
      clock(core_actor(stream, kind, index)),
      reader(reader_of(clock.core())),
      status_entry_(++cores_made) {
    map_private(local_base, static_cast<int>(Store::kCount) * kStoreSpan);
    map_private(stack_, kStackBytes);
}

void Core::start(Launch& launch, KernelEntry entry) {
    launch_ = &launch;
    entry_ = entry;
    host_site_ = launch.builtin ? launch.site : 0;
    module_ = module_of(reinterpret_cast<uint64_t>(entry));
    if (std::exchange(status_rank_, rank_of(process.slot)) != rank_of(process.slot))
        status_prefix_ = actor_members(clock.core());
    barriers_passed = flags_set = steps_ = idle_pauses_ = 0;
    last_edge = {};
    looping.restart();
    if (std::exchange(readers().case_number, control().case_number) != control().case_number)
        forget_waits();

    fiber_.rewind();
    state_ = State::kRunnable;
    publish(Activity::kQueued, {}, 0);
}

void Core::run_kernel() {
    Core& core = *current_core;
    await_free_core(core);
    core.publish(Activity::kRunning, {}, 0);
    core.entry_(core.launch_->arguments.data());
    end_showing();
    if (Probe* probe = Probe::current()) probe->finish();
    core.await_all_pipes();
    // By index, since a part may use one that is new.
    for (size_t index = 0; index < core.parts_.size(); ++index) core.parts_[index]->on_return(core);
    if (checking()) {
        core.clock.drain_all();
        core.cache.flush_all(++simulation().order, observer(core, kScalar));
        const uint64_t began = core.reader.settled_at;
        settle_reads(core.reader, next_order());
        note_end_of_kernel(core.clock.core(), began);
    }
    give_core_back(core);
    core.state_ = State::kReturned;
    core.publish(Activity::kReturned, {}, 0);
}

CorePart* Core::add_part(size_t index, std::unique_ptr<CorePart> part) {
    part_by_index_.resize(CorePart::kinds_);
    return part_by_index_[index] = parts_.emplace_back(std::move(part)).get();
}

void Core::resume() {
    state_ = State::kRunnable;
    current_core = this;
    fiber_.resume();
    current_core = nullptr;
}

void Core::retire() {
    for (size_t index = 0; index < parts_.size(); ++index) parts_[index]->on_retire(*this);
    // Not before, since the other cores of its block can write to its memories.
    local_shadow.clear();
    parts_.clear();
    part_by_index_.clear();
    withdraw_status(process.slot, status_entry_);
}

void Core::suspend(State state) {
    if (Probe* probe = Probe::current()) probe->finish();
    end_showing();
    state_ = state;
    fiber_.suspend();
}

void Core::wait_until(const std::function<bool()>& ready, const WaitFor& waits_for, SiteId site) {
    for (run_queued_work(); !ready(); run_queued_work()) {
        publish(Activity::kWaiting, waits_for, site);
        ready_ = &ready;
        suspend(State::kWaiting);
        publish(Activity::kRunning, {}, site);
    }
}

void Core::meet(const std::function<bool()>& ready, const WaitFor& waits_for, SiteId site) {
    if (Probe* probe = Probe::current(); probe && probe->pass_meeting()) return;
    wait_until(ready, waits_for, site);
}

void Core::maybe_switch() {
    if (checking() && !Probe::current() && simulation().random(kSwitchOdds) == 0)
        suspend(State::kRunnable);
}

void Core::note_global_read(uint64_t address, uint64_t bytes) {
    if (checking() && std::exchange(reader.has_news, false)) {
        looping.note_news();
        idle_pauses_ = 0;
    }
    if (looping.note_read(address, !checking() || reader.last_effect > reader.last_read))
        pause_loop(address, bytes);
}

void Core::pause_loop(uint64_t polled, uint64_t bytes) {
    steps_ = 0;
    run_queued_work();
    if (Probe* probe = Probe::current()) return probe->spend(kEffortOfAPause);
    std::string detail = polled ? describe_bytes(polled, bytes) : "";
    if (polled && checking())
        detail += " (" + describe_last_write(shadow_of(polled), polled, bytes) + ")";
    publish(polled ? Activity::kPolling : Activity::kRunning,
            {polled ? Awaited::kMemory : Awaited::kNothing, detail}, site("access"));
    if (!checking()) return suspend(State::kPolling);

    if (!is_any_host_at_work() && ++idle_pauses_ == kIdlePausesOfAHang) settle_all_reads();
    pauses_to_poll_ = polled != 0;
    set_paused(reader, true);
    // A core that is still getting on with its work counts as one that has news.
    if (looping.take_novelty()) give_news(reader);
    const bool expects_news = !reader.has_news;
    const auto began = std::chrono::steady_clock::now();
    suspend(State::kPolling);
    if (expects_news && reader.has_news) {
        looping.note_news();
        idle_pauses_ = 0;
    } else if (expects_news && !is_any_host_at_work()) {
        // Nothing can end this wait but its own timeout.
        nanoseconds_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - began).count();
    }
    set_paused(reader, false);
}

// A wait may have few tries, and must not spend them while another core can get further.
void Core::end_polling_pause() {
    holds_work_ = false;
    if (state_ != State::kPolling) return;
    const bool others_first =
        checking() && pauses_to_poll_ && !reader.has_news && readers().paused_with_news > 0;
    if (others_first && ++turns_passed_up_ < kMostTurnsPassedUp) return;
    turns_passed_up_ = 0;
    state_ = State::kRunnable;
}

int64_t Core::nanoseconds() {
    if (!checking())
        return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch())
            .count();
    count_step();
    int64_t look = kNanosecondsPerLook;
    if (Probe* probe = Probe::current()) {
        probe->see_change();
        const int64_t doublings = probe->outcome().rereads / kLooksPerDoubling;
        if (probe->is_outlasting())
            look = std::min(look << std::min<int64_t>(doublings, 32), kLongestLook);
    }
    return nanoseconds_ += look;
}

bool Core::has_pipe(Pipe pipe) const {
    switch (pipe) {
        case kVector:
            return is_vector();
        case kCube:
        case kMte1:
        case kFix:
            return !is_vector();
        case kMte3:
            return is_vector() || !chip().is_950();
        default:
            return true;
    }
}

Core* Core::holder_of(uint64_t address) {
    if (owns(address)) return this;
    for (Core* other : launch_->cores) {
        if (other->owns(address)) return other;
    }
    return nullptr;
}

std::string Core::describe_local(uint64_t address, uint64_t bytes) const {
    const Store store = Store(std::min<uint64_t>((address - local_base) / kStoreSpan,
                                                 static_cast<int>(Store::kCount) - 1));
    const uint64_t offset = address - base_of(store);
    const std::string text = format("%lu bytes at %s+0x%04lx", bytes, store_name(store), offset);
    for (const auto& part : parts_) {
        if (const SiteId owner = part->owner_of(store, offset))
            return text + " (the buffer from " + at(owner) + ")";
    }
    return text;
}

void Core::publish(Activity activity, const WaitFor& what, SiteId site) {
    // Every wait publishes twice, so the room is kept.
    thread_local auto& members = *new std::string;
    members.assign(status_prefix_);
    members.append(R"(,"barriers":)").append(std::to_string(barriers_passed));
    members.append(R"(,"flags_set":)").append(std::to_string(flags_set));
    publish_status(process.slot, status_entry_, members, activity, what, site);
}

}  // namespace shmemtest::model
