#include "machine/scheduler.h"

#include <chrono>
#include <fstream>

#include "machine/journal.h"
#include "machine/status.h"

namespace shmemtest::model {
namespace {

// Every so many turns, busy devices stand back, so that an endless exchange starves nobody.
constexpr uint64_t kFairnessPeriod = 1024;
constexpr int64_t kLivenessPeriodMs = 100;

template <class Test>
uint64_t slots_where(Test test) {
    uint64_t found = 0;
    for (int slot = 0; slot < machine().slots_used; ++slot) {
        if (test(machine().slots[slot])) found |= uint64_t{1} << slot;
    }
    return found;
}

template <class Act>
void for_each_slot(uint64_t slots, Act act) {
    for (; slots != 0; slots &= slots - 1) act(machine().slots[__builtin_ctzll(slots)]);
}

bool is_outside(const Slot& slot) {
    return slot.host == HostState::kOutside || slot.host == HostState::kExpected;
}

void give_turn(Slot& slot, Turn turn) {
    slot.turn = turn;
    slot.has_work = false;
    Locked::ring(slot.device_bell);
}

void give_turn_to_one(uint64_t slots, Turn turn) {
    for (uint64_t skip = machine().random(__builtin_popcountll(slots)); skip > 0; --skip)
        slots &= slots - 1;
    ++machine().turns;
    give_turn(machine().slots[__builtin_ctzll(slots)], turn);
}

void wake_host(Slot& slot) {
    slot.host = HostState::kOutside;
    Locked::ring(slot.host_bell);
}

// Call only when no device has anything to do.
void declare_deadlock_if_proved() {
    if (slots_where([](const Slot& slot) { return is_outside(slot) || slot.threaded; })) return;
    if (!slots_where([](const Slot& slot) { return slot.host == HostState::kWaiting; })) return;
    // A program that forks its own ranks may yet fork the one that the others wait for.
    if (settings().launched_ranks == 0 && machine().init.arrived_pes != 0) return;
    machine().halted = true;
    journal(R"({"type":"deadlock"})");
}

// A host may be waiting outside the model, in MPI say, for a kernel that is waiting for it.
bool hold_back_for_hosts() {
    Machine& m = machine();
    const uint64_t busy =
        slots_where([](const Slot& slot) { return is_outside(slot) && !slot.passed_over; });
    if (busy != 0) {
        if (m.held_back_since_ms == 0) m.held_back_since_ms = now_ms();
        if (now_ms() - m.held_back_since_ms < settings().patience_ms) return true;
        for_each_slot(busy, [](Slot& slot) { slot.passed_over = true; });
    }
    m.held_back_since_ms = 0;
    return false;
}

void dispatch_one_at_a_time() {
    Machine& m = machine();
    if (slots_where([](const Slot& slot) { return slot.turn != Turn::kNone; })) return;
    const uint64_t working = slots_where([](const Slot& slot) { return slot.has_work; });
    const uint64_t ready =
        slots_where([](const Slot& slot) { return slot.host == HostState::kReady; });
    const uint64_t sending =
        slots_where([](const Slot& slot) { return slot.pending_requests > 0; });
    const uint64_t polling = slots_where([](const Slot& slot) { return slot.polling; });
    if (!(working | ready | sending | polling)) {
        m.held_back_since_ms = 0;
        return declare_deadlock_if_proved();
    }
    if (hold_back_for_hosts()) return;

    if (m.case_number != control().case_number) {
        m.case_number = control().case_number;
        m.random_state = control().seed;
        m.turns = 0;
    }
    const bool stand_back = (m.turns + 1) % kFairnessPeriod == 0 && (ready | polling);
    if (working && !stand_back) {
        give_turn_to_one(working, Turn::kRun);
    } else if (ready) {
        for_each_slot(ready, wake_host);
    } else if (sending) {
        give_turn_to_one(sending, Turn::kDeliver);
    } else {
        give_turn_to_one(polling, Turn::kPoll);
    }
}

void dispatch_freely() {
    bool active = false;
    for (int index = 0; index < machine().slots_used; ++index) {
        Slot& slot = machine().slots[index];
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
    Machine& m = machine();
    if (now_ms() - m.liveness_checked_ms < kLivenessPeriodMs) return;
    m.liveness_checked_ms = now_ms();
    for (int index = 0; index < m.slots_used; ++index) {
        const Slot& slot = m.slots[index];
        if (slot.host == HostState::kAbsent || slot.host == HostState::kGone) continue;
        const bool gone =
            slot.pid == 0 ? control().departed_slots >> index & 1 : !is_alive(slot.pid);
        if (gone) mark_gone(index);
    }
}

void sleep_on(std::atomic<uint32_t>& bell, bool yields_first = false) {
    if (Locked::sleep_on(bell, yields_first)) return;
    notice_departures();
    dispatch();
}

}  // namespace

int64_t now_ms() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

void dispatch() {
    if (!machine().halted) checking() ? dispatch_one_at_a_time() : dispatch_freely();
}

void nudge_device(int slot) {
    Slot& target = machine().slots[slot];
    target.has_work = target.host != HostState::kGone;
}

void nudge_host(int slot) {
    Slot& target = machine().slots[slot];
    if (target.host == HostState::kWaiting) target.host = HostState::kReady;
    if (target.threaded) Locked::ring(target.host_bell);
}

void release_host(int slot) {
    Slot& target = machine().slots[slot];
    if (target.host == HostState::kWaiting || target.host == HostState::kReady) wake_host(target);
}

void mark_gone(int index) {
    Slot& slot = machine().slots[index];
    slot.host = HostState::kGone;
    slot.turn = Turn::kNone;
    slot.has_work = slot.polling = slot.threaded = false;
    slot.pending_requests = 0;
    publish_host_status(index, "exited");
}

Turn await_turn() {
    for (bool first = true; own_slot().turn == Turn::kNone; first = false) {
        sleep_on(own_slot().device_bell, first && !checking());
    }
    machine().mid_change = checking();
    return own_slot().turn;
}

bool host_wait(const std::function<bool()>& done, const std::string& waits_for, SiteId site,
               int64_t timeout_ms) {
    Slot& slot = own_slot();
    const int64_t deadline = timeout_ms < 0 ? INT64_MAX : now_ms() + timeout_ms;
    publish_host_status(process.slot, "waiting", waits_for, site);
    while (!done() && now_ms() < deadline) {
        slot.host = HostState::kWaiting;
        slot.passed_over = false;
        dispatch();
        while (slot.host != HostState::kOutside && now_ms() < deadline) sleep_on(slot.host_bell);
        slot.host = HostState::kOutside;
    }
    machine().mid_change = checking();
    // After a timeout the status stays, for the report of the hang.
    if (done()) publish_host_status(process.slot, "outside");
    return done();
}

bool arrive(Rendezvous& rendezvous, int pe, int pe_count, const Clock& clock) {
    rendezvous.arrived_pes |= uint64_t{1} << pe;
    rendezvous.gathered.join(clock);
    if (__builtin_popcountll(rendezvous.arrived_pes) < pe_count) return false;
    rendezvous.gathered.settle();
    rendezvous.result = std::exchange(rendezvous.gathered, {});
    rendezvous.arrived_pes = 0;
    ++rendezvous.generation;
    return true;
}

}  // namespace shmemtest::model
