// The library calls by which threads order each other.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include <cxxabi.h>
#include <cerrno>
#include <map>
#include <mutex>
#include <utility>

#include "hosts/imports.h"
#include "simulation/layout.h"
#include "simulation/processes/host_threads.h"
#include "simulation/processes/shared_objects.h"

namespace shmemtest::model {
namespace {

// Calls go on with whatever arguments they came with. None of these has more than four.
using Word = uint64_t;
#define WORDS Word a, Word b, Word c, Word d
#define ORIGINAL(name) \
    reinterpret_cast<int (*)(WORDS)>(reinterpret_cast<void*>(&::name))(a, b, c, d)

int acquired_if_zero(int result, Word object) {
    if (result == 0 || result == EOWNERDEAD) acquire_from(object);
    return result;
}

#define ACQUIRES(name) \
    replace_import(#name, +[](WORDS) { return acquired_if_zero(ORIGINAL(name), a); })
#define RELEASES(name) replace_import(#name, +[](WORDS) { return release_to(a), ORIGINAL(name); })
#define WAITS_ON_CONDITION(name)                                    \
    replace_import(                                                 \
        #name, +[](WORDS) {                                         \
            release_to(b);                                          \
            const int result = acquired_if_zero(ORIGINAL(name), a); \
            acquire_from(b);                                        \
            return result;                                          \
        })
#define JOINS(name)                                                 \
    replace_import(                                                 \
        #name, +[](WORDS) {                                         \
            const int result = acquired_if_zero(ORIGINAL(name), a); \
            if (result == 0) forget_object(a);                      \
            return result;                                          \
        })
// Readers do not order each other, so they release to an object that only writers acquire from.
#define LOCKS_FOR_WRITING(name) \
    replace_import(             \
        #name,                  \
        +[](WORDS) { return acquired_if_zero(acquired_if_zero(ORIGINAL(name), a), a + 1); })

int unlock_rwlock(pthread_rwlock_t* lock) {
    const bool writes = lock->__data.__cur_writer != 0;
    release_to(address_of(lock) + (writes ? 0 : 1));
    return pthread_rwlock_unlock(lock);
}

struct Barriers {
    struct Counts {
        uint64_t members = UINT64_MAX;
        uint64_t arrivals = 0;
    };

    std::mutex mutex;
    std::map<const void*, Counts> counts;
};

Barriers& barriers() {
    static auto& all = *new Barriers;
    return all;
}

int make_barrier(pthread_barrier_t* barrier, const pthread_barrierattr_t* attributes,
                 unsigned members) {
    std::lock_guard guard(barriers().mutex);
    if (members > 0) barriers().counts[barrier] = {members};
    return pthread_barrier_init(barrier, attributes, members);
}

// Rounds take turns at two objects, so that a thread which is slow to leave learns nothing of what
// a quick one has done since.
int wait_at_barrier(pthread_barrier_t* barrier) {
    Word object = address_of(barrier);
    {
        std::lock_guard guard(barriers().mutex);
        auto& counts = barriers().counts[barrier];
        // Between processes, each arrives once a round.
        object += counts.arrivals++ / (name_among_processes(object) ? 1 : counts.members) % 2;
    }
    release_to(object);
    const int result = pthread_barrier_wait(barrier);
    acquire_from(object);
    return result;
}

template <class Result>
struct Start {
    static Result run(void* self) {
        begin_thread(address_of(self));
        const Start start = *static_cast<Start*>(self);
        delete static_cast<Start*>(self);
        return start.routine(start.argument);
    }

    template <class Create>
    int through(Create create) const {
        replace_imports_of_new_modules();
        auto* start = new Start(*this);
        prepare_new_thread(address_of(start));
        const int result = create(run, start);
        if (result != 0) delete start;
        return result;
    }

    Result (*routine)(void*);
    void* argument;
};

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                  void* argument) {
    return Start<void*>{routine, argument}.through(
        [&](auto run, void* start) { return pthread_create(thread, attributes, run, start); });
}

int create_c_thread(thrd_t* thread, thrd_start_t routine, void* argument) {
    return Start<int>{routine, argument}.through(
        [&](auto run, void* start) { return thrd_create(thread, run, start); });
}

int run_once(pthread_once_t* control, void (*routine)()) {
    thread_local std::pair<pthread_once_t*, void (*)()> innermost;
    innermost = {control, routine};
    const int result = pthread_once(control, [] {
        const auto [its_control, its_routine] = innermost;
        its_routine();
        release_to(address_of(its_control));
    });
    return acquired_if_zero(result, address_of(control));
}

// Futures and atomics that have to wait come here, whoever compiled them.
long system_call(long number, Word a, Word b, Word c, Word d, Word e, Word f) {
    const int command = number == SYS_futex ? b & FUTEX_CMD_MASK : -1;
    if (command == FUTEX_WAKE) release_to(a);
    const long result = syscall(number, a, b, c, d, e, f);
    if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) {
        const int error = errno;
        if (result == 0 || error == EAGAIN) acquire_from(a);
        errno = error;
    }
    return result;
}

// GCC's OpenMP keeps its threads, and orders them by code of its own.
struct Region {
    void (*body)(void*);
    void* data;
};
thread_local Word current_region = 0;

void run_parallel_region(void (*body)(void*), void* data, unsigned threads, unsigned flags) {
    static const auto original =
        reinterpret_cast<decltype(&run_parallel_region)>(find_symbol("GOMP_parallel"));
    Region region{body, data};
    const Word start = address_of(&region), end = start + 1;
    release_to(start);
    const auto run = [](void* shared) {
        const Word outer = std::exchange(current_region, address_of(shared));
        acquire_from(current_region);
        static_cast<Region*>(shared)->body(static_cast<Region*>(shared)->data);
        release_to(std::exchange(current_region, outer) + 1);
    };
    original(run, &region, threads, flags);
    acquire_from(end);
}

// The second wait keeps a quick thread's next round from a slow one.
void meet_team() {
    static const auto wait = reinterpret_cast<void (*)()>(find_symbol("GOMP_barrier"));
    release_to(current_region + 2);
    wait();
    acquire_from(current_region + 2);
    wait();
}

#define OPENMP(name, before, after)                                                        \
    replace_import(                                                                        \
        #name, +[] {                                                                       \
            static const auto original = reinterpret_cast<void (*)()>(find_symbol(#name)); \
            before;                                                                        \
            original();                                                                    \
            after;                                                                         \
        })

MODEL_REPLACES_IMPORTS void replace_thread_calls() {
    replace_import("pthread_create", create_thread);
    JOINS(pthread_join);
    JOINS(pthread_tryjoin_np);
    JOINS(pthread_timedjoin_np);
    ACQUIRES(pthread_mutex_lock);
    ACQUIRES(pthread_mutex_trylock);
    ACQUIRES(pthread_mutex_timedlock);
    ACQUIRES(pthread_mutex_clocklock);
    RELEASES(pthread_mutex_unlock);
    ACQUIRES(pthread_spin_lock);
    ACQUIRES(pthread_spin_trylock);
    RELEASES(pthread_spin_unlock);
    ACQUIRES(pthread_rwlock_rdlock);
    ACQUIRES(pthread_rwlock_tryrdlock);
    ACQUIRES(pthread_rwlock_timedrdlock);
    ACQUIRES(pthread_rwlock_clockrdlock);
    LOCKS_FOR_WRITING(pthread_rwlock_wrlock);
    LOCKS_FOR_WRITING(pthread_rwlock_trywrlock);
    LOCKS_FOR_WRITING(pthread_rwlock_timedwrlock);
    LOCKS_FOR_WRITING(pthread_rwlock_clockwrlock);
    replace_import("pthread_rwlock_unlock", unlock_rwlock);
    WAITS_ON_CONDITION(pthread_cond_wait);
    WAITS_ON_CONDITION(pthread_cond_timedwait);
    WAITS_ON_CONDITION(pthread_cond_clockwait);
    RELEASES(pthread_cond_signal);
    RELEASES(pthread_cond_broadcast);
    ACQUIRES(sem_wait);
    ACQUIRES(sem_trywait);
    ACQUIRES(sem_timedwait);
    ACQUIRES(sem_clockwait);
    RELEASES(sem_post);
    replace_import("pthread_barrier_init", make_barrier);
    replace_import("pthread_barrier_wait", wait_at_barrier);
    replace_import("pthread_once", run_once);
    replace_import("syscall", system_call);

    replace_import("thrd_create", create_c_thread);
    JOINS(thrd_join);
    ACQUIRES(mtx_lock);
    ACQUIRES(mtx_trylock);
    ACQUIRES(mtx_timedlock);
    RELEASES(mtx_unlock);
    WAITS_ON_CONDITION(cnd_wait);
    WAITS_ON_CONDITION(cnd_timedwait);

    // A function's static variable is initialised before any thread uses it.
    replace_import(
        "__cxa_guard_acquire", +[](__cxxabiv1::__guard* guard) {
            return acquired_if_zero(__cxxabiv1::__cxa_guard_acquire(guard), address_of(guard));
        });
    replace_import(
        "__cxa_guard_release", +[](__cxxabiv1::__guard* guard) {
            release_to(address_of(guard));
            __cxxabiv1::__cxa_guard_release(guard);
        });

    replace_import("GOMP_parallel", run_parallel_region);
    replace_import("GOMP_barrier", meet_team);
    OPENMP(GOMP_loop_end, , meet_team());
    OPENMP(GOMP_sections_end, , meet_team());
    OPENMP(GOMP_critical_start, , acquire_from(current_region + 3));
    OPENMP(GOMP_critical_end, release_to(current_region + 3), );
}

}  // namespace
}  // namespace shmemtest::model
