#include "hosts/memory_faults.h"

#include <csignal>

#include "hosts/pinned.h"
#include "simulation/refusals.h"

namespace shmemtest::model {
namespace {

#if defined(__aarch64__)
// A process cannot single-step itself here.
constexpr bool kCanTrap = false;
uint64_t pc_of(const mcontext_t& registers) { return registers.pc; }
void set_trap(mcontext_t&, bool) {}

bool was_write(const mcontext_t& registers) {
    constexpr uint64_t kWriteBit = 1 << 6;
    for (auto* record = reinterpret_cast<const _aarch64_ctx*>(registers.__reserved); record->size;
         record = pointer_to<_aarch64_ctx>(address_of(record) + record->size)) {
        if (record->magic == ESR_MAGIC)
            return reinterpret_cast<const esr_context*>(record)->esr & kWriteBit;
    }
    return true;
}
#else
constexpr bool kCanTrap = true;
uint64_t pc_of(const mcontext_t& registers) { return registers.gregs[REG_RIP]; }
bool was_write(const mcontext_t& registers) { return registers.gregs[REG_ERR] & 2; }

void set_trap(mcontext_t& registers, bool on) {
    constexpr greg_t kTrapFlag = 0x100;
    registers.gregs[REG_EFL] = (registers.gregs[REG_EFL] & ~kTrapFlag) | (on ? kTrapFlag : 0);
}
#endif

struct sigaction next_for_fault, next_for_trap;

thread_local uint64_t faulting_pc;
// One instruction may need several pages: a scatter has 16 elements, each of which may straddle
// two.
thread_local uint64_t open_pages[32];
thread_local size_t open_page_count = 0;

void pass_on(int signal, siginfo_t* info, const struct sigaction& next) {
    sigaction(signal, &next, nullptr);
    // A real fault comes again by itself.
    if (signal == SIGTRAP || info->si_code <= 0) raise(signal);
}

void explain_crash(uint64_t address, bool writes) {
    Locked locked;
    const SiteId site = crash_site(faulting_pc);
    if (layout::is_users_alias(address)) {
        if (!current_core) report_device_pointer(site, address - layout::kAlias, 0, writes);
    } else {
        Call call("access", current_core ? current_core->clock : host_clock(), site);
        blame_failed_allocation(call, address);
    }
}

void on_fault(int signal, siginfo_t* info, void* context) {
    mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
    const auto address = reinterpret_cast<uint64_t>(info->si_addr);
    const int error = errno;
    faulting_pc = pc_of(registers);
    const auto site = [] { return crash_site(faulting_pc); };
    if (info->si_code == SEGV_ACCERR &&
        open_pinned_page(address, was_write(registers), kCanTrap, site)) {
        if (kCanTrap) open_pages[open_page_count++] = address;
        set_trap(registers, true);
    } else {
        // Device pointers and nulls only: after any other fault, the heap may not be fit to use.
        const bool may_explain =
            layout::is_users_alias(address) || may_be_failed_allocation(address);
        if (info->si_code == SEGV_MAPERR && process.slot >= 0 && may_explain)
            explain_crash(address, was_write(registers));
        pass_on(signal, info, next_for_fault);
    }
    errno = error;
}

void on_trap(int signal, siginfo_t* info, void* context) {
    if (open_page_count == 0) return pass_on(signal, info, next_for_trap);
    const int error = errno;
    while (open_page_count > 0) close_pinned_page(open_pages[--open_page_count]);
    set_trap(static_cast<ucontext_t*>(context)->uc_mcontext, false);
    errno = error;
}

void put_in_front(int signal, void (*handler)(int, siginfo_t*, void*), struct sigaction& next) {
    struct sigaction action = {}, previous;
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(signal, &action, &previous);
    if (previous.sa_sigaction != handler) next = previous;
}

}  // namespace

void catch_memory_faults() {
    put_in_front(SIGSEGV, on_fault, next_for_fault);
    put_in_front(SIGTRAP, on_trap, next_for_trap);
}

void report_device_pointer(SiteId site, uint64_t address, uint64_t bytes, bool writes) {
    Locked locked;
    if (already_reported(rule::kDevicePointer, site)) return;
    const Actor host = host_clock().core();
    std::string what = describe_bytes(address, bytes);
    if (bytes == 0) what.replace(0, 1, "the");
    report({rule::kDevicePointer,
            format("%s %s %s\nthat is device memory, which a host cannot reach",
                   describe_actor(host).c_str(), writes ? "writes" : "reads", what.c_str()),
            "use a buffer of the host's, and copy it with aclrtMemcpy",
            {{site, host, writes ? "write" : "read"}}});
}

}  // namespace shmemtest::model
