// Decides whose device runs, and proves deadlock. Every function here needs the lock.
//
// With checks on, hosts and devices take turns: devices run, one at a time in seeded order, only
// while every host is blocked, and blocked hosts go on only when no device can. So real timing
// decides nothing, and a seed replays exactly. Without checks, everything runs as soon as it can.
#pragma once

#include <functional>

#include "simulation/simulation.h"
#include "simulation/status.h"

namespace shmemtest::model {

constexpr int64_t kForever = -1;

int64_t now_ms();

// Hands out whatever turns are due.
void dispatch();
// Something that the slot's cores or host wait for may have happened. Follow with dispatch().
void nudge_device(int slot);
void nudge_host(int slot);
// Lets the host go on at once, as when the other hosts have met it.
void release_host(int slot);
void mark_gone(int slot);

// A host thread that cannot go on until done() holds. Whatever makes it hold must wake the host.
class Waiting {
public:
    Waiting(std::function<bool()> done, WaitFor waits_for, SiteId site);
    ~Waiting();
    Waiting(const Waiting&) = delete;

    void let_devices_run() const;

    const std::function<bool()> done;
    const pid_t thread;

private:
    const WaitFor waits_for_;
    const SiteId site_;
};

// Blocks the device thread until it has a turn.
Turn await_turn();
// Blocks a host thread until done() holds, or returns false after the timeout.
bool host_wait(const std::function<bool()>& done, const WaitFor& waits_for, SiteId site,
               int64_t timeout_ms = kForever);
// For the report of a hang: the host has looked in vain, or has stopped looking.
void show_host_polling(const WaitFor& what, SiteId site);
void end_host_polling();
// Lets a host that polls stand back until the devices have done what they can. Needs checks on.
void host_pause();
// Whether kernels should run without waiting for this host, which may block outside the model.
void pass_over_host(bool passed_over);

// Adds this rank's clock. Returns true for the last to arrive, which opens the rendezvous.
bool arrive(Rendezvous& rendezvous, int pe, int pe_count, const Clock& clock);

}  // namespace shmemtest::model
