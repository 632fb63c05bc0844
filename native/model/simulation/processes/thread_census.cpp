#include "simulation/processes/thread_census.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>

#include "checker/finding.h"

namespace shmemtest::model {
namespace {

std::mutex mutex;

ThreadIds& left_out() {
    static auto& ids = *new ThreadIds;
    return ids;
}

// Another process could wake a sleeper on shared memory.
bool is_private_memory(uint64_t address) {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        uint64_t begin, end;
        char modes[5];
        if (std::sscanf(line.c_str(), "%lx-%lx %4s", &begin, &end, modes) == 3 &&
            address >= begin && address < end)
            return modes[3] == 'p';
    }
    return false;
}

// Locks, joins, condition variables and futures all come down to this.
bool waits_on_futex_for_ever(pid_t thread) {
    std::string line;
    std::getline(std::ifstream(format("/proc/self/task/%d/syscall", thread)), line);
    long call;
    uint64_t address, operation, timeout;
    if (std::sscanf(line.c_str(), "%ld %lx %lx %*x %lx", &call, &address, &operation, &timeout) < 4)
        return false;
    const int command = operation & FUTEX_CMD_MASK;
    return call == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
           timeout == 0 && is_private_memory(address);
}

std::string times_scheduled(pid_t thread) {
    std::ifstream status(format("/proc/self/task/%d/status", thread));
    std::string counts;
    for (std::string line; std::getline(status, line);) {
        if (line.find("ctxt_switches") != std::string::npos) counts += line;
    }
    return counts;
}

std::optional<std::map<pid_t, std::string>> find_sleepers(const ThreadIds& ignored) {
    std::map<pid_t, std::string> sleepers;
    for (const pid_t thread : live_threads()) {
        if (ignored.count(thread)) continue;
        if (!waits_on_futex_for_ever(thread)) return std::nullopt;
        sleepers[thread] = times_scheduled(thread);
    }
    return sleepers;
}

template <class Function>
Function* find_function(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

bool is_inside_dlopen() {
    void* frames[64];
    return std::any_of(frames, frames + backtrace(frames, std::size(frames)), [](void* frame) {
        Dl_info found = {};
        return dladdr(frame, &found) && found.dli_sname && !std::strcmp(found.dli_sname, "dlopen");
    });
}

// Whether the program itself may have made threads before it loaded the model.
bool may_have_own_threads() {
    const auto interpreter = find_function<void*()>("PyInterpreterState_Main");
    const auto first = find_function<void*(void*)>("PyInterpreterState_ThreadHead");
    const auto next = find_function<void*(void*)>("PyThreadState_Next");
    if (!interpreter || !first || !next || !interpreter()) return is_inside_dlopen();
    void* const thread = first(interpreter());
    return thread && next(thread);
}

// If it has not, they belong to its libraries or to an emulator, and some of those never sleep.
__attribute__((constructor)) void leave_out_older_threads() {
    const ThreadIds older = live_threads();
    if (older.size() > 1 && !may_have_own_threads()) leave_out_threads(older);
}

}  // namespace

ThreadIds live_threads() {
    ThreadIds ids;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task"))
        ids.insert(std::stoi(entry.path().filename()));
    return ids;
}

void leave_out_threads(const ThreadIds& ids) {
    std::lock_guard guard(mutex);
    left_out().insert(ids.begin(), ids.end());
    left_out().erase(getpid());
}

void count_this_thread() {
    std::lock_guard guard(mutex);
    left_out().erase(gettid());
}

bool has_several_threads() {
    const ThreadIds ids = live_threads();
    std::lock_guard guard(mutex);
    return std::count_if(ids.begin(), ids.end(), [](pid_t id) { return !left_out().count(id); }) >
           1;
}

bool all_threads_sleep_but(const ThreadIds& awake) {
    ThreadIds ignored = awake;
    {
        std::lock_guard guard(mutex);
        ignored.insert(left_out().begin(), left_out().end());
    }
    // They are seen one by one. If none has run between two looks, they all slept at once.
    const auto first = find_sleepers(ignored);
    return first && first == find_sleepers(ignored);
}

}  // namespace shmemtest::model
