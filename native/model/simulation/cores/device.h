// This process's card: its streams, and the thread that runs their kernels.
#pragma once

#include <memory>
#include <set>

#include "simulation/call.h"
#include "simulation/cores/launch.h"
#include "simulation/scheduler.h"

namespace shmemtest::model {

// Every member needs the lock.
class Stream {
public:
    explicit Stream(int index)
        : copier(Actor::of(process.slot, index, Actor::kStreamCopier)), index_(index) {}

    void enqueue(std::unique_ptr<Launch> launch);
    // The action runs on the device thread, with all that the stream has done by then, and may add
    // to that. If it returns false, the stream stops there and tries it again later.
    void enqueue(std::function<bool(Clock&)> action);
    bool is_idle() const { return tasks_.empty(); }
    uint64_t enqueued() const { return completed_ + tasks_.size(); }
    // Blocks the host until `count` tasks have completed. Returns false after the timeout.
    bool await(uint64_t count, SiteId site, int64_t timeout_ms);
    const Clock& clock() const { return clock_; }

    // Finishes and starts what it can. Returns the running launch, if any.
    Launch* advance();
    const Launch* running() const;

    bool in_use = false;
    // A host thread waits for all of its tasks, and will not go on without them.
    bool holds_up_host = false;
    Stamp destroyed;
    CoreClock copier;

private:
    struct Task {
        Clock host;  // What the host had done when it enqueued this.
        std::unique_ptr<Launch> launch;
        std::function<bool(Clock&)> action;
    };

    void push(Task task);

    int index_;
    std::deque<Task> tasks_;
    uint64_t completed_ = 0;
    std::multiset<uint64_t> awaited_;
    Clock clock_;
};

void start_device();
// The first is the default stream.
std::deque<Stream>& streams();
// Returns null for a handle that is not a live stream.
Stream* find_stream(void* handle);
Stream& create_stream();
// Waits for all that the stream has been given. Returns false after the timeout.
bool synchronise(HostCall& call, Stream& stream, int64_t timeout_ms = kForever);

}  // namespace shmemtest::model
