// The event stream. An API call makes operations, each on one pipe; an operation reads and
// writes bytes. The race checker and the trace both feed on these.
#pragma once

#include "checker/polls.h"
#include "simulation/cores/core.h"
#include "simulation/processes/host_threads.h"

namespace shmemtest::model {

Observer observer(Core& core, Pipe pipe);

class Call {
public:
    explicit Call(const char* name) : name(name), core_(current_core) {
        if (core_ && checking()) end_showing();
    }
    // For what a pipe does later on behalf of the core's call at `site`.
    Call(const char* name, Core& core, SiteId site) : name(name), core_(&core), site_(site) {}
    // For what a stream does later on behalf of the host's call at `site`.
    Call(const char* name, CoreClock& clock, SiteId site)
        : name(name), core_(nullptr), stream_clock_(&clock), site_(site) {}

    Core& core() const { return *core_; }
    bool on_host() const { return core_ == nullptr; }
    CoreClock& clock() const {
        return core_ ? core_->clock : stream_clock_ ? *stream_clock_ : host_clock();
    }
    SiteId site() {
        if (site_ == 0) site_ = core_ ? core_->site(name) : unwound_site(name);
        return site_;
    }

    // Whether a mutation test has taken this synchronisation call out.
    bool removed() { return checking() && control().removed_sites[0] != 0 && is_removed(); }

    // Reports that this call is at fault.
    void fail(Rule rule, const std::string& message, const std::string& fix, bool warning = false);
    // Reports what is wrong, and returns false, if the bytes are not there to be used.
    bool check_global(uint64_t address, uint64_t bytes, const char* verb);

    const char* const name;

private:
    bool is_removed();

    Core* const core_;
    CoreClock* const stream_clock_ = nullptr;
    SiteId site_ = 0;
};

// A call on a host thread: holds the lock throughout.
class HostCall : private Locked, public Call {
public:
    explicit HostCall(const char* name);
};

// Ties two trace events together, as an arrow. 0 is none.
using Arrow = uint64_t;

class Operation {
public:
    // Waits until the pipe is free to start it.
    Operation(Call& call, Pipe pipe, uint16_t traits = 0);
    // A UDMA request, which is stamped by its queue and not by a pipe.
    Operation(Call& call, Stamp request);
    ~Operation();

    // Call these before moving the bytes: what was never written is poisoned here.
    // Every byte of this read matters, and so must have been written.
    void read(uint64_t address, uint64_t bytes, uint16_t traits = 0);
    void write(uint64_t address, uint64_t bytes, uint16_t traits = 0, uint64_t signal_value = 0);
    // A write of global memory that gives every byte one value.
    void fill(uint64_t address, uint64_t bytes, uint8_t value);
    // For a read that only passes its bytes on. Give the result to taint(), after the write.
    Taints fetch(uint64_t address, uint64_t bytes, uint16_t traits = 0);
    void taint(uint64_t address, const Taints& taints);
    void copy(uint64_t to, uint64_t from, uint64_t bytes, uint16_t traits_of_write = 0);

    // What a reader of these bytes, once this operation has written them, may rely on.
    Shared<Clock> completion(uint64_t address, uint64_t bytes);
    Observer who() const;
    const Access& access() const { return access_; }
    Arrow start_arrow() { return arrow_ = access_.order; }

private:
    Access access_to(uint64_t address, uint16_t traits) const;
    Shadow& shadow_holding(uint64_t address) const;
    Taints record_read(uint64_t address, uint64_t bytes, Access& access);
    void record(uint64_t address, uint64_t bytes, const Access& access, Taints* found);
    Reader& reader() const;

    Call& call_;
    Pipe pipe_;
    Access access_;
    Looks looks_;
    Shared<Clock> known_;
    Arrow arrow_ = 0;
    std::string traced_bytes_;
};

void queue_work(Call& call, Pipe pipe, std::function<void(Call&)> work);

// Does a call's work on a pipe: at once or, if a wait holds the pipe up, after that wait, while the
// scalar unit goes on. So `work` must hold copies of all that it uses.
template <class Work>
void on_pipe(Call& call, Pipe pipe, Work work) {
    call.core().must_queue(pipe) ? queue_work(call, pipe, std::move(work)) : work(call);
}

// A trace event that touches no memory. Returns an arrow that a later event may end.
Arrow trace(Actor actor, const char* name, SiteId site, Arrow ends = 0);
inline Arrow trace(Call& call, Pipe pipe, Arrow ends = 0) {
    return settings().trace ? trace(call.clock().core().on(pipe), call.name, call.site(), ends) : 0;
}

// For the launcher, which holds each put against the operator's layout.
void log_put(Call& call, const void* to, const void* from, uint64_t bytes, int pe);

// Call after changing global memory: wakes the cores that wait on words of that heap.
void announce_write(uint64_t address);
// The same, for bytes that the caller has not changed just now, such as a flushed line.
void wake_watchers(uint64_t address);
// For scalar stores, which reach memory at a flush, wherever they were made.
void announce_writes_anywhere();

}  // namespace shmemtest::model
