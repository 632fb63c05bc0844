#include "simulation/cores/device.h"

#include <unistd.h>

#include <algorithm>

#include "simulation/extensions.h"
#include "simulation/processes/crash.h"
#include "simulation/processes/thread_census.h"
#include "simulation/refusals.h"
#include "simulation/scheduler.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kHandOverOdds = 4;
// Polling that gets nowhere for this many turns starts to sleep between them.
constexpr int kEagerPolls = 64;
constexpr useconds_t kPollPauseUs = 200;

std::vector<Core*> running_cores() {
    Locked locked;
    std::vector<Core*> cores;
    for (Stream& stream : streams()) {
        if (const Launch* launch = stream.advance()) {
            cores.insert(cores.end(), launch->cores.begin(), launch->cores.end());
        }
    }
    for (size_t count = cores.size(); checking() && count > 1; --count) {
        std::swap(cores[count - 1], cores[simulation().random(count)]);
    }
    return cores;
}

// Runs cores until none can go on, or the seed says to hand over. Returns whether any polls.
bool run_cores(bool resume_pollers) {
    for (;; resume_pollers = false) {
        const std::vector<Core*> cores = running_cores();
        bool ran = false;
        for (Core* core : cores) {
            if (resume_pollers) core->end_polling_pause();
            if (!core->can_run()) continue;
            core->resume();
            ran = true;
        }
        const bool hand_over = ran && checking() && simulation().random(kHandOverOdds) == 0;
        if (hand_over) nudge_device(process.slot);
        if (!ran || hand_over) {
            return std::any_of(cores.begin(), cores.end(),
                               [](const Core* core) { return core->stands_back(); });
        }
    }
}

[[noreturn]] void* run_device(void*) {
    never_follow_this_thread();
    leave_out_threads({gettid()});
    prepare_thread_for_crashes();
    for (int polls = 0;;) {
        if (polls > kEagerPolls) usleep(kPollPauseUs);
        Locked throughout(checking());
        Turn turn;
        {
            Locked locked;
            turn = await_turn();
        }
        polls = turn == Turn::kPoll ? polls + 1 : 0;
        if (turn == Turn::kDeliver) extension::land_one_request();
        const bool polling = run_cores(turn == Turn::kPoll || !checking());

        Locked locked;
        own_slot().polling = polling && own_slot().host != HostState::kGone;
        own_slot().turn = Turn::kNone;
        dispatch();
    }
}

}  // namespace

void Stream::push(Task task) {
    if (checking()) task.host = host_clock().release(kScalar);
    tasks_.push_back(std::move(task));
    nudge_device(process.slot);
    dispatch();
}

void Stream::enqueue(std::unique_ptr<Launch> launch) {
    if (extension::capture_launch.any(this, launch)) return;
    note_launch();
    launch->announce();
    if (checking()) reader_of(host_clock().core()).last_effect = next_order();
    push({{}, std::move(launch), {}});
}

void Stream::enqueue(std::function<bool(Clock&)> action) { push({{}, {}, std::move(action)}); }

bool Stream::await(uint64_t count, SiteId site, int64_t timeout_ms) {
    if (completed_ >= count) return true;
    const auto entry = awaited_.insert(count);
    const bool reached = host_wait([&] { return completed_ >= count; },
                                   {Awaited::kStream, "its stream"}, site, timeout_ms);
    awaited_.erase(entry);
    return reached;
}

Launch* Stream::advance() {
    while (!tasks_.empty()) {
        Task& task = tasks_.front();
        clock_.join(std::exchange(task.host, {}));
        if (task.launch == nullptr) {
            if (!task.action(clock_)) return nullptr;
        } else {
            if (task.launch->cores.empty()) task.launch->start(index_, clock_);
            if (!task.launch->has_returned()) return task.launch.get();
            task.launch->finish(clock_);
        }
        tasks_.pop_front();
        if (awaited_.count(++completed_)) nudge_host(process.slot);
    }
    return nullptr;
}

const Launch* Stream::running() const {
    const Launch* first = tasks_.empty() ? nullptr : tasks_.front().launch.get();
    return first && !first->cores.empty() ? first : nullptr;
}

bool synchronise(HostCall& call, Stream& stream, int64_t timeout_ms) {
    // The harness ends the case at a timeout, but a program may go on after one.
    stream.holds_up_host = timeout_ms < 0 || !settings().whole_program;
    const bool completed = stream.await(stream.enqueued(), call.site(), timeout_ms);
    stream.holds_up_host = false;
    if (!completed) return false;
    call.clock().acquire(kScalar, stream.clock());
    trace(call, kScalar);
    extension::stream_awaited(call.clock());
    note_success(&stream);
    return true;
}

void start_device() {
    streams().emplace_back(0).in_use = true;
    // The harness's own threads never use the device.
    if (!settings().whole_program) leave_out_threads(live_threads());
    pthread_t thread;
    if (pthread_create(&thread, nullptr, run_device, nullptr) != 0)
        give_up("the model cannot start its device's thread", "raise `ulimit -u`");
    pthread_detach(thread);
}

std::deque<Stream>& streams() {
    static auto& all = *new std::deque<Stream>;
    return all;
}

Stream* find_stream(void* handle) {
    if (handle == nullptr) return &streams().front();
    for (Stream& stream : streams()) {
        if (&stream == handle && stream.in_use) return &stream;
    }
    return nullptr;
}

// A stream that is used again follows all that it did before. That hides nothing from a thread
// which knows of its end, so any other gets a fresh one while there are some.
Stream& create_stream() {
    auto& all = streams();
    const auto is_free = [](const Stream& stream) { return !stream.in_use; };
    auto idle = std::find_if(all.begin(), all.end(), [&](const Stream& stream) {
        return is_free(stream) && (!checking() || host_clock().knows(kScalar, stream.destroyed));
    });
    if (idle == all.end() && all.size() == layout::kStreams) {
        idle = std::find_if(all.begin(), all.end(), is_free);
        if (idle == all.end())
            give_up(format("the model has %d streams per rank", layout::kStreams - 1), "use fewer");
        if (static bool said; !std::exchange(said, true)) {
            note(
                format("threads made more than %d streams, so some races between a destroyed "
                       "stream and a later one were not checked",
                       layout::kStreams - 1));
        }
    }
    Stream& stream = idle == all.end() ? all.emplace_back(all.size()) : *idle;
    stream.in_use = true;
    return stream;
}

}  // namespace shmemtest::model
