#include "simulation/processes/host_threads.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "simulation/call.h"
#include "simulation/processes/shared_objects.h"
#include "simulation/processes/thread_census.h"

namespace shmemtest::model {
namespace {

// As many as an actor can name.
constexpr size_t kMostActors = 256;

// Clocks lie behind the simulation's lock. The versions say, without it, whether one has any news.
struct Knowledge {
    bool covers(const Knowledge& other) const {
        return versions.size() >= other.versions.size() &&
               std::equal(other.versions.begin(), other.versions.end(), versions.begin(),
                          std::less_equal<>());
    }
    void raise(size_t actor, uint64_t version) {
        if (versions.size() <= actor) versions.resize(actor + 1);
        versions[actor] = std::max(versions[actor], version);
    }
    void raise_to(const Knowledge& other) {
        for (size_t actor = 0; actor < other.versions.size(); ++actor)
            raise(actor, other.versions[actor]);
    }

    std::vector<uint64_t> versions;
    Clock clock;
};

struct HostActor {
    CoreClock clock;
    uint64_t version = 0;
    bool in_use = true;
};

// A thread that only passes knowledge on needs no actor.
struct Thread : Knowledge {
    Clock known() const { return actor ? actor->clock.release(kScalar) : clock; }
    void learn(const Clock& news) {
        actor ? actor->clock.acquire(kScalar, news) : clock.join(news);
    }

    HostActor* actor = nullptr;
};

struct Threads {
    std::deque<HostActor> actors;  // Behind the simulation's lock.
    std::mutex mutex;              // Taken after the simulation's lock, never before.
    std::unordered_map<uint64_t, Knowledge> objects;
};

Threads& threads() {
    static auto& all = *new Threads;
    return all;
}

std::atomic<int> threads_seen = 0;
thread_local Thread* this_thread = nullptr;
// Also set while a thread is in here, whose own use of the C++ library may come back to it.
thread_local bool unfollowed = false;

struct Unfollowed {
    Unfollowed() { unfollowed = true; }
    ~Unfollowed() { unfollowed = false; }
};

// The harness's own files and pipes must not order an operator's accesses.
bool has_peers() { return process.pe >= 0 && settings().whole_program; }

void end_thread(void*) {
    release_to(pthread_self());
    Locked locked(process.slot >= 0);
    if (this_thread->actor) this_thread->actor->in_use = false;
    // A forked child shares the clock's memory with its parent.
    if (process.slot >= 0 || this_thread->clock.empty()) delete this_thread;
    this_thread = nullptr;
}

void add_thread() {
    static const pthread_key_t key = [] {
        pthread_key_t made;
        pthread_key_create(&made, end_thread);
        return made;
    }();
    this_thread = new Thread;
    pthread_setspecific(key, this_thread);
}

// A thread whose start was not seen may follow anything that has happened.
Thread& current_thread() {
    if (this_thread != nullptr) return *this_thread;
    ++threads_seen;
    add_thread();
    if (process.slot >= 0) {
        Locked locked;
        learn_from_all_threads();
    }
    return *this_thread;
}

// An actor follows all its own past, so it can pass only to a thread that does too.
HostActor& actor_for(const Thread& thread) {
    auto& actors = threads().actors;
    if (actors.size() < kMostActors) {
        return actors.emplace_back(
            HostActor{CoreClock(Actor::of(process.slot, actors.size(), Actor::kHost))});
    }
    for (size_t index = 1; index < actors.size(); ++index) {
        HostActor& actor = actors[index];
        const bool known =
            index < thread.versions.size() && thread.versions[index] == actor.version;
        if (!actor.in_use && (known || !checking())) return actor;
    }
    give_up(format("more than %zu threads of one process use ACL or SHMEM without being joined",
                   kMostActors),
            "join threads before making more, or use a pool");
}

}  // namespace

CoreClock& host_clock() {
    Thread& thread = current_thread();
    if (thread.actor == nullptr) {
        Locked locked;
        thread.actor = &actor_for(thread);
        thread.actor->in_use = true;
        thread.learn(std::exchange(thread.clock, {}));
        count_this_thread();
    }
    // The caller may be about to learn something.
    thread.raise(thread.actor->clock.core().stream(), ++thread.actor->version);
    return thread.actor->clock;
}

void learn_from_all_threads() {
    Thread& thread = current_thread();
    for (HostActor& actor : threads().actors) {
        if (checking()) thread.learn(actor.clock.release(kScalar));
        thread.raise(actor.clock.core().stream(), actor.version);
    }
}

bool hosts_are_followed() {
    // The model's own mmap or malloc may enter a library that hooks them, as MPI's does. The locks
    // that it takes there are not the program's.
    if (unfollowed || holds_the_lock()) return false;
    return process.slot >= 0 && checking() && (threads_seen > 1 || has_peers());
}

void release_to(uint64_t object) {
    if (!hosts_are_followed()) return;
    Unfollowed within;
    const Thread& thread = current_thread();
    if (thread.versions.empty()) return;
    if (const auto name = has_peers() ? name_among_processes(object) : std::nullopt) {
        Locked locked;
        job().shared_objects[*name].join(thread.known());
    }
    if (threads_seen < 2) return;
    if (std::lock_guard guard(threads().mutex); threads().objects[object].covers(thread)) return;
    Locked locked;
    std::lock_guard guard(threads().mutex);
    Knowledge& held = threads().objects[object];
    held.clock.join(thread.known());
    held.raise_to(thread);
}

void acquire_from(uint64_t object) {
    if (!hosts_are_followed()) return;
    Unfollowed within;
    Thread& thread = current_thread();
    if (const auto name = has_peers() ? name_among_processes(object) : std::nullopt) {
        Locked locked;
        const auto held = job().shared_objects.find(*name);
        if (held != job().shared_objects.end()) host_clock().acquire(kScalar, held->second);
    }
    if (threads_seen < 2) return;
    const auto news = [&]() -> const Knowledge* {
        const auto found = threads().objects.find(object);
        const bool any = found != threads().objects.end() && !thread.covers(found->second);
        return any ? &found->second : nullptr;
    };
    if (std::lock_guard guard(threads().mutex); !news()) return;
    Locked locked;
    std::lock_guard guard(threads().mutex);
    if (const Knowledge* held = news()) {
        thread.learn(held->clock);
        thread.raise_to(*held);
    }
}

void forget_object(uint64_t object) {
    if (!hosts_are_followed()) return;
    Unfollowed within;
    Locked locked;
    std::lock_guard guard(threads().mutex);
    threads().objects.erase(object);
}

void prepare_new_thread(uint64_t object) {
    current_thread();
    ++threads_seen;
    release_to(object);
}

void begin_thread(uint64_t object) {
    add_thread();
    acquire_from(object);
    forget_object(object);
}

void never_follow_this_thread() { unfollowed = true; }

HostCall::HostCall(const char* name) : Call(name) { simulation().mid_change = checking(); }

}  // namespace shmemtest::model
