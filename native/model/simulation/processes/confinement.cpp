// The copy of the process in which a probe runs.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "checker/probe.h"
#include "simulation/cores/core.h"
#include "simulation/journal.h"

namespace shmemtest::model {
namespace {

// For a reader that spins without touching memory.
constexpr itimerval kCpuTime = {{0, 0}, {60, 0}};
constexpr itimerval kCpuTimeOfAHost = {{0, 0}, {5, 0}};
constexpr int kAttempts = 3;
// A debugger would take the copy for a thread, and stop at the signal that ends it.
constexpr uint32_t kCloneFlags = CLONE_UNTRACED;

#if defined(__aarch64__)
constexpr int kKeptRegisters[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28};
#else
constexpr int kKeptRegisters[] = {3, 12, 13, 14, 15};
#endif

// All that the copy can tell the original.
struct Answer {
    bool is_valid = false;
    bool has_findings = false;
    Outcome outcome;
    size_t length = 0;
    char records[1 << 20];
};

Answer* own_answer = nullptr;

// The simulation becomes the copy's own. What else is shared, such as MPI's memory, becomes
// read-only.
bool leave_shared_memory() {
    const int file = open(settings().simulation_path.c_str(), O_RDONLY);
    std::vector<std::tuple<uint64_t, uint64_t, uint64_t>> shared;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        uint64_t begin, end, offset;
        char mode[5];
        if (std::sscanf(line.c_str(), "%lx-%lx %4s %lx", &begin, &end, mode, &offset) == 4 &&
            mode[1] == 'w' && mode[3] == 's' && begin != address_of(own_answer))
            shared.emplace_back(begin, end, offset);
    }
    for (const auto& [begin, end, offset] : shared) {
        void* const start = reinterpret_cast<void*>(begin);
        const bool failed =
            begin >= layout::kBase && begin < layout::kGlobalEnd
                ? mmap(start, end - begin, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, offset) != start
                : mprotect(start, end - begin, PROT_READ) != 0;
        if (failed) return false;
    }
    return !shared.empty();
}

// Sleeps take no time and output goes nowhere. Any call that could do more ends the probe.
bool filter_system_calls() {
    std::vector<sock_filter> filter;
    const auto load = [&](uint32_t offset) {
        filter.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset));
    };
    const auto answer = [&](std::initializer_list<uint32_t> numbers, uint32_t action) {
        for (const uint32_t number : numbers) {
            filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1));
            filter.push_back(BPF_STMT(BPF_RET | BPF_K, action));
        }
    };
    const auto answer_if = [&](uint32_t number, int argument, uint32_t mask, uint32_t value,
                               uint32_t action) {
        filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 5));
        load(offsetof(seccomp_data, args) + argument * sizeof(uint64_t));
        filter.push_back(BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask));
        answer({value}, action);
        filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP));
    };
    load(offsetof(seccomp_data, nr));
    answer({SYS_brk, SYS_munmap, SYS_mremap, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack,
            SYS_clock_gettime, SYS_getpid, SYS_gettid, SYS_wait4, SYS_setitimer, SYS_exit_group},
           SECCOMP_RET_ALLOW);
    answer({SYS_nanosleep, SYS_clock_nanosleep, SYS_sched_yield, SYS_madvise}, SECCOMP_RET_ERRNO);
    answer({SYS_write, SYS_writev, SYS_fstat, SYS_newfstatat}, SECCOMP_RET_ERRNO | EIO);
    answer_if(SYS_mmap, 3, MAP_ANONYMOUS, MAP_ANONYMOUS, SECCOMP_RET_ALLOW);
    answer_if(SYS_futex, 1, FUTEX_CMD_MASK, FUTEX_WAKE, SECCOMP_RET_ERRNO);
    answer_if(SYS_clone, 0, UINT32_MAX, kCloneFlags, SECCOMP_RET_ALLOW);
    // A thread's heap grows by this, which a core may need; a host could unprotect shared memory.
    if (current_core) answer({SYS_mprotect}, SECCOMP_RET_ALLOW);
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP));
    const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

void on_signal(int signal, siginfo_t* information, void*) {
    // A core takes no lock of its own accord, so another thread held this one at the copying.
    if (signal == SIGSYS && current_core && information->si_syscall == SYS_futex)
        own_answer->is_valid = false;
    static bool is_finishing = false;
    if (Probe::current() && !std::exchange(is_finishing, true)) Probe::current()->finish();
    leave_confinement();
}

bool confine() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int signal :
         {SIGSYS, SIGVTALRM, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
        sigaction(signal, &action, nullptr);
        sigdelset(&blocked, signal);
    }
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
    if (!leave_shared_memory()) return false;
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    // A kernel can only print, but a host's code could do anything.
    return filter_system_calls() || current_core;
}

}  // namespace

bool run_confined(Outcome& outcome, const std::function<void(Outcome*)>& copy) {
    flush_journal();
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
        void* memory = mmap(nullptr, sizeof(Answer), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) return false;
        Answer* const answer = new (memory) Answer;
        // Not fork(): the program must see no child, and its handlers must not run.
        const pid_t child = syscall(SYS_clone, kCloneFlags, 0, 0, 0, 0);
        if (child == 0) {
            if (!std::exchange(own_answer, answer) && !confine()) leave_confinement();
            setitimer(ITIMER_VIRTUAL, current_core ? &kCpuTime : &kCpuTimeOfAHost, nullptr);
            answer->is_valid = true;
            copy(&answer->outcome);
        }
        while (child > 0 && waitpid(child, nullptr, __WALL) < 0 && errno == EINTR) continue;
        const bool is_valid = answer->is_valid;
        outcome = answer->outcome;
        for (size_t at = 0; is_valid && answer->has_findings && at < answer->length;) {
            const std::string record = answer->records + at;
            journal(record);
            at += record.size() + 1;
        }
        munmap(memory, sizeof(Answer));
        if (is_valid) return true;
    }
    return false;
}

void leave_confinement() {
    for (;;) syscall(SYS_exit_group, 0);
}

void journal_from_probe(const std::string& record) {
    Answer& answer = *own_answer;
    const bool is_finding = Probe::current()->is_audible;
    if (!is_finding && record.rfind(R"({"type":"site")", 0) != 0) return;
    if (answer.length + record.size() >= sizeof answer.records) return;
    std::memcpy(answer.records + answer.length, record.c_str(), record.size() + 1);
    answer.length += record.size() + 1;
    answer.has_findings |= is_finding;
}

uint64_t kernel_state() {
    if (!current_core) return 0;
    std::string state;
    const auto at_frame = [](_Unwind_Context* frame, void* found) {
        if (!current_core->module().holds(_Unwind_GetIP(frame))) return _URC_NO_REASON;
        auto& state = *static_cast<std::string*>(found);
        const uint64_t top = _Unwind_GetCFA(frame);
        state.assign(pointer_to<char>(top), current_core->stack_end() - top);
        for (const int kept : kKeptRegisters) state += std::to_string(_Unwind_GetGR(frame, kept));
        return _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(at_frame, &state);
    return state.empty() ? 0 : std::hash<std::string>{}(state);
}

}  // namespace shmemtest::model
