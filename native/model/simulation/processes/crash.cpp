#include "simulation/processes/crash.h"

#include <cstdio>
#include <iostream>

#include "simulation/cores/core.h"
#include "simulation/journal.h"
#include "simulation/processes/host_threads.h"

namespace shmemtest::model {
namespace {

uint64_t faulting_pc(const ucontext_t& context) {
#if defined(__aarch64__)
    return context.uc_mcontext.pc;
#else
    return context.uc_mcontext.gregs[REG_RIP];
#endif
}

void on_crash(int signal, siginfo_t*, void* context) {
    if (process.slot >= 0) {
        const Core* core = current_core;
        const SiteId site = crash_site(faulting_pc(*static_cast<ucontext_t*>(context)));
        const Actor actor = core ? core->clock.core() : host_clock().core();
        if (core && checking()) settle_all_reads();
        journal(format(R"({"type":"crash","signal":%d,"site":%lu,%s})", signal, site,
                       actor_members(actor).c_str()));
        flush_journal();
    }
    flush_last_output();
    raise(signal);
}

}  // namespace

void flush_output() {
    if (ftrylockfile(stdout) != 0) return;
    std::fflush(stdout);
    funlockfile(stdout);
}

void flush_last_output() {
    if (ftrylockfile(stdout) != 0) return;
    std::cout.flush();
    std::fflush(stdout);
    funlockfile(stdout);
}

void report_crashes() {
    struct sigaction action = {};
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    for (const int signal : kCrashSignals) {
        sigaction(signal, &action, nullptr);
    }
    // The first unwind loads a library, which a signal handler must not do.
    unwound_site("aclrtSetDevice");
}

void prepare_thread_for_crashes() {
    constexpr size_t kBytes = 256 << 10;
    const stack_t stack = {new char[kBytes], 0, kBytes};
    sigaltstack(&stack, nullptr);
}

}  // namespace shmemtest::model
