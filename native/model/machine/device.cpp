#include "machine/device.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "machine/crash.h"
#include "machine/scheduler.h"
#include "shmem/requests.h"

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
        std::swap(cores[count - 1], cores[machine().random(count)]);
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
        const bool hand_over = ran && checking() && machine().random(kHandOverOdds) == 0;
        if (hand_over) nudge_device(process.slot);
        if (!ran || hand_over) {
            return std::any_of(cores.begin(), cores.end(), [](const Core* core) {
                return core->state() == Core::State::kPolling;
            });
        }
    }
}

[[noreturn]] void run_device() {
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
        if (turn == Turn::kDeliver) land_one_request();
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
    launch->announce();
    push({{}, std::move(launch), {}});
}

void Stream::enqueue(std::function<bool(Clock&)> action) { push({{}, {}, std::move(action)}); }

bool Stream::await(uint64_t count, SiteId site, int64_t timeout_ms) {
    if (completed_ >= count) return true;
    awaited_ = awaited_ > completed_ ? std::min(awaited_, count) : count;
    return host_wait([&] { return completed_ >= count; }, "its stream", site, timeout_ms);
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
        if (++completed_ == awaited_ || own_slot().threaded) nudge_host(process.slot);
    }
    return nullptr;
}

bool synchronise(HostCall& call, Stream& stream, int64_t timeout_ms) {
    if (!stream.await(stream.enqueued(), call.site(), timeout_ms)) return false;
    call.clock().acquire(kScalar, stream.clock());
    trace(call, kScalar);
    return true;
}

void start_device() {
    create_stream();
    std::thread(run_device).detach();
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

Stream& create_stream() {
    auto& all = streams();
    const auto idle =
        std::find_if(all.begin(), all.end(), [](const Stream& s) { return !s.in_use; });
    if (idle == all.end() && all.size() == layout::kStreams) {
        give_up(format("the model has %d streams per rank", layout::kStreams - 1), "use fewer");
    }
    Stream& stream = idle == all.end() ? all.emplace_back(all.size()) : *idle;
    stream.in_use = true;
    return stream;
}

}  // namespace shmemtest::model
