#include "simulation/scheduler.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <list>

#include "simulation/journal.h"
#include "simulation/processes/thread_census.h"
#include "simulation/status.h"

namespace shmemtest::model {
namespace {

// Every so many turns, busy devices stand back, so that an endless exchange starves nobody.
constexpr uint64_t kFairnessPeriod = 1024;
// Each look at a process reads a file, so many of them are looked at less often.
constexpr int kLivenessPeriodMs = 100;
constexpr int kLivenessMsPerSlot = 2;

struct UsedSlots {
    Slot* begin() const { return simulation().slots; }
    Slot* end() const { return begin() + simulation().slots_used; }
};

template <class Test>
bool any_slot(Test test) {
    return std::any_of(UsedSlots().begin(), UsedSlots().end(), test);
}

template <class Test, class Act>
void for_each_slot(Test test, Act act) {
    for (Slot& slot : UsedSlots()) {
        if (test(slot)) act(slot);
    }
}

bool is_working(const Slot& slot) { return slot.has_work; }
bool is_ready(const Slot& slot) { return slot.host == HostState::kReady; }
bool is_sending(const Slot& slot) { return slot.pending_requests > 0; }
bool is_polling(const Slot& slot) { return slot.polling; }
bool is_paused(const Slot& slot) { return slot.pause != Pause::kNone; }

bool is_outside(const Slot& slot) {
    return slot.host == HostState::kOutside || slot.host == HostState::kExpected;
}

void give_turn(Slot& slot, Turn turn) {
    slot.turn = turn;
    slot.has_work = false;
    Locked::ring(slot.device_bell);
}

template <class Test>
void give_turn_to_one(Test test, Turn turn) {
    Slot* candidates[layout::kSlots];
    size_t count = 0;
    for_each_slot(test, [&](Slot& slot) { candidates[count++] = &slot; });
    ++simulation().turns;
    give_turn(*candidates[simulation().random(count)], turn);
}

void wake_host(Slot& slot) {
    if (slot.host == HostState::kGone) return;
    slot.host = HostState::kOutside;
    slot.pause = Pause::kNone;
    Locked::ring(slot.host_bell);
}

// Call only when no device has anything to do.
void declare_deadlock_if_proved() {
    if (any_slot([](const Slot& slot) { return is_outside(slot) || slot.threaded; })) return;
    if (!any_slot([](const Slot& slot) { return slot.host == HostState::kWaiting; })) return;
    // A program that forks its own ranks may yet fork the one that the others wait for.
    if (may_gain_ranks()) return;
    settle_all_reads();
    simulation().halted = true;
    journal(R"({"type":"deadlock"})");
}

// A host may be waiting outside the model, in MPI say, for a kernel that is waiting for it.
bool hold_back_for_hosts() {
    Simulation& m = simulation();
    const auto is_busy = [](const Slot& slot) { return is_outside(slot) && !slot.passed_over; };
    if (any_slot(is_busy)) {
        if (m.held_back_since_ms == 0) m.held_back_since_ms = now_ms();
        if (now_ms() - m.held_back_since_ms < settings().patience_ms) return true;
        for_each_slot(is_busy, [](Slot& slot) { slot.passed_over = true; });
    }
    m.held_back_since_ms = 0;
    return false;
}

void dispatch_one_at_a_time() {
    Simulation& m = simulation();
    bool working = false, ready = false, sending = false, polling = false, paused = false;
    for (const Slot& slot : UsedSlots()) {
        if (slot.turn != Turn::kNone) return;
        working |= is_working(slot);
        ready |= is_ready(slot);
        sending |= is_sending(slot);
        polling |= is_polling(slot);
        paused |= is_paused(slot);
    }
    if (!(working | ready | sending | polling | paused)) {
        m.held_back_since_ms = 0;
        return declare_deadlock_if_proved();
    }
    if (hold_back_for_hosts()) return;

    if (m.case_number != control().case_number) {
        m.case_number = control().case_number;
        m.random_state = control().seed;
        m.turns = 0;
    }
    const bool stand_back = (m.turns + 1) % kFairnessPeriod == 0 && (ready | polling | paused);
    const bool pollers_are_owed =
        polling && any_slot([](const Slot& slot) { return slot.pause == Pause::kBeforePollers; });
    if (working && !stand_back) {
        give_turn_to_one(is_working, Turn::kRun);
    } else if (ready) {
        for_each_slot(is_ready, wake_host);
    } else if (paused && !pollers_are_owed && (stand_back || !sending)) {
        ++m.turns;
        for_each_slot(is_paused, wake_host);
    } else if (sending && !(stand_back && paused)) {
        give_turn_to_one(is_sending, Turn::kDeliver);
    } else {
        for_each_slot(is_paused, [](Slot& slot) { slot.pause = Pause::kAfterPollers; });
        give_turn_to_one(is_polling, Turn::kPoll);
    }
}

void dispatch_freely() {
    bool active = false;
    for (Slot& slot : UsedSlots()) {
        if (slot.host == HostState::kReady) wake_host(slot);
        if (slot.turn == Turn::kNone && (slot.has_work || slot.polling)) {
            give_turn(slot, slot.has_work ? Turn::kRun : Turn::kPoll);
        }
        active |= slot.turn != Turn::kNone;
    }
    if (!active) declare_deadlock_if_proved();
}

bool is_alive(pid_t pid) {
    std::string stat;
    std::getline(std::ifstream(format("/proc/%d/stat", pid)), stat);
    const size_t name_end = stat.rfind(')');
    return name_end != std::string::npos && stat[name_end + 2] != 'Z';
}

// A process that is killed, or ends before it takes a device, cannot say so itself.
void notice_departures() {
    Simulation& m = simulation();
    const int period = std::max(kLivenessPeriodMs, kLivenessMsPerSlot * m.slots_used);
    if (now_ms() - m.liveness_checked_ms < period) return;
    m.liveness_checked_ms = now_ms();
    for (int index = 0; index < m.slots_used; ++index) {
        const Slot& slot = m.slots[index];
        if (slot.host == HostState::kAbsent || slot.host == HostState::kGone) continue;
        const bool gone = slot.pid == 0 ? control().has_departed[index] != 0 : !is_alive(slot.pid);
        if (gone) mark_gone(index);
    }
}

bool host_is_shown_polling = false;

std::list<const Waiting*>& waiting_threads() {
    static auto& all = *new std::list<const Waiting*>;
    return all;
}

// One thread's wait is the whole host's only if no other thread could end it.
void examine_threads() {
    const auto may_move = [](const Slot& slot) {
        return is_outside(slot) || slot.has_work || slot.polling || slot.turn != Turn::kNone;
    };
    if (!own_slot().threaded || any_slot(may_move)) return;
    ThreadIds in_the_model;
    for (const Waiting* waiting : waiting_threads()) {
        if (waiting->done()) return;
        in_the_model.insert(waiting->thread);
    }
    own_slot().threaded = !all_threads_sleep_but(in_the_model);
}

void sleep_on(std::atomic<uint32_t>& bell, bool yields_first = false) {
    if (Locked::sleep_on(bell, yields_first)) return;
    notice_departures();
    examine_threads();
    dispatch();
}

}  // namespace

Waiting::Waiting(std::function<bool()> done, WaitFor waits_for, SiteId site)
    : done(std::move(done)), thread(gettid()), waits_for_(std::move(waits_for)), site_(site) {
    waiting_threads().push_back(this);
    publish_host_status(process.slot, Activity::kWaiting, waits_for_, site_);
}

Waiting::~Waiting() {
    waiting_threads().remove(this);
    if (!waiting_threads().empty()) {
        const Waiting& other = *waiting_threads().back();
        publish_host_status(process.slot, Activity::kWaiting, other.waits_for_, other.site_);
        // The others say again that they wait.
        wake_host(own_slot());
        return;
    }
    if (own_slot().host != HostState::kGone) own_slot().host = HostState::kOutside;
    // After a timeout the status stays, for the report of the hang.
    if (done()) publish_host_status(process.slot, Activity::kOutside);
}

void Waiting::let_devices_run() const {
    Slot& slot = own_slot();
    if (slot.host == HostState::kOutside) slot.host = HostState::kWaiting;
    slot.passed_over = false;
    slot.threaded = slot.host != HostState::kGone;
    dispatch();
}

int64_t now_ms() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

void dispatch() {
    if (!simulation().halted) checking() ? dispatch_one_at_a_time() : dispatch_freely();
}

void nudge_device(int slot) {
    Slot& target = simulation().slots[slot];
    target.has_work = target.host != HostState::kGone;
}

void nudge_host(int slot) {
    Slot& target = simulation().slots[slot];
    if (target.host == HostState::kWaiting) target.host = HostState::kReady;
}

void release_host(int slot) {
    note_progress();
    Slot& target = simulation().slots[slot];
    if (target.host == HostState::kWaiting || target.host == HostState::kReady) wake_host(target);
}

void mark_gone(int index) {
    Slot& slot = simulation().slots[index];
    slot.host = HostState::kGone;
    slot.turn = Turn::kNone;
    slot.has_work = slot.polling = slot.threaded = false;
    slot.pause = Pause::kNone;
    slot.pending_requests = 0;
    publish_host_status(index, Activity::kExited);
}

Turn await_turn() {
    for (bool first = true; own_slot().turn == Turn::kNone; first = false) {
        sleep_on(own_slot().device_bell, first && !checking());
    }
    simulation().mid_change = checking();
    return own_slot().turn;
}

bool host_wait(const std::function<bool()>& done, const WaitFor& waits_for, SiteId site,
               int64_t timeout_ms) {
    Slot& slot = own_slot();
    const int64_t deadline = timeout_ms < 0 ? INT64_MAX : now_ms() + timeout_ms;
    const Waiting waiting(done, waits_for, site);
    while (!done() && now_ms() < deadline) {
        const uint32_t heard = slot.host_bell;
        waiting.let_devices_run();
        while (slot.host_bell == heard && now_ms() < deadline) sleep_on(slot.host_bell);
    }
    simulation().mid_change = checking();
    return done();
}

// A thread that waits says more than one that polls.
void show_host_polling(const WaitFor& what, SiteId site) {
    if (own_slot().host == HostState::kGone || !waiting_threads().empty()) return;
    host_is_shown_polling = true;
    publish_host_status(process.slot, Activity::kPolling, what, site);
}

void end_host_polling() {
    if (!std::exchange(host_is_shown_polling, false)) return;
    if (own_slot().host != HostState::kGone && waiting_threads().empty())
        publish_host_status(process.slot, Activity::kOutside);
}

void host_pause() {
    Slot& slot = own_slot();
    if (slot.host == HostState::kGone) return;
    const uint32_t heard = slot.host_bell;
    if (slot.host == HostState::kOutside) slot.host = HostState::kWaiting;
    slot.passed_over = false;
    slot.pause = Pause::kBeforePollers;
    dispatch();
    while (slot.host_bell == heard) sleep_on(slot.host_bell);
    simulation().mid_change = checking();
}

void pass_over_host(bool passed_over) {
    own_slot().passed_over = passed_over;
    if (passed_over) dispatch();
}

bool arrive(Rendezvous& rendezvous, int pe, int pe_count, const Clock& clock) {
    rendezvous.arrived_pes.set(pe);
    rendezvous.gathered.join(clock);
    if (static_cast<int>(rendezvous.arrived_pes.count()) < pe_count) return false;
    rendezvous.gathered.settle();
    rendezvous.result = std::exchange(rendezvous.gathered, {});
    rendezvous.arrived_pes.reset();
    ++rendezvous.generation;
    return true;
}

}  // namespace shmemtest::model
