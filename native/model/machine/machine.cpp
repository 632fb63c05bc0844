#include "machine/machine.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "machine/crash.h"
#include "machine/journal.h"
#include "machine/scheduler.h"
#include "machine/status.h"
#include "shmem/requests.h"

namespace shmemtest::model {
namespace {

int machine_file = -1;
int exit_status = 0;

void map(uint64_t address, uint64_t bytes, int flags, int file, uint64_t offset) {
    void* wanted = pointer_to(address);
    flags |= MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    if (mmap(wanted, bytes, PROT_READ | PROT_WRITE, flags, file, offset) != wanted) {
        give_up(format("the model cannot reserve %lu bytes of address space at %p: %s", bytes,
                       wanted, std::strerror(errno)),
                "it needs 47-bit addresses, no `ulimit -v`, and vm.overcommit_memory other than 2");
    }
    madvise(wanted, bytes, MADV_DONTDUMP);
}

void open_machine() {
    machine_file = open(settings().machine_path.c_str(), O_RDWR | O_CLOEXEC);
    if (machine_file < 0) {
        give_up(format("cannot open the model's shared memory: %s", std::strerror(errno)),
                "the CPU model needs all ranks on the launcher's host");
    }
    // Whoever comes first builds the machine; the file's size says that someone has.
    flock(machine_file, LOCK_EX);
    constexpr off_t kFileBytes = layout::kGlobalEnd - layout::kBase;
    struct stat status = {};
    fstat(machine_file, &status);
    const bool first = status.st_size != kFileBytes;
    if (first && ftruncate(machine_file, kFileBytes) != 0) {
        give_up(format("cannot size the model's shared memory: %s", std::strerror(errno)),
                "lift `ulimit -f`; the file is sparse");
    }
    map_shared(layout::kBase, layout::kArena - layout::kBase + settings().checker_bytes);
    if (first) new (&machine()) Machine(settings().checker_bytes);
    flock(machine_file, LOCK_UN);
}

int choose_slot(int device) {
    if (settings().launched_ranks > 0 && !process.forked) return settings().launched_as;
    for (int step = 0; step < layout::kSlots; ++step) {
        const int slot = (device + step) % layout::kSlots;
        if (machine().slots[slot].host == HostState::kAbsent) return slot;
    }
    give_up(format("more than %d processes use a device", layout::kSlots), "use fewer ranks");
}

// As a library's destructor, this follows the program's own, which may still call SHMEM.
__attribute__((destructor)) void leave() {
    // The child of a vfork() sees its parent's slot.
    if (process.slot < 0 || own_slot().pid != getpid()) return;
    Locked locked;
    // The launcher hears of its own processes' ends, but not of those they fork.
    if (process.forked && exit_status != 0) {
        journal(format(R"({"type":"exit","rank":%d,"code":%d})", rank_of(process.slot),
                       exit_status & 0xff));
    }
    if (process.pe >= 0 && exit_status == 0) {
        report_abandoned_requests();
        report({rule::kTeardownOrder,
                format("rank %d exits without aclshmem_finalize", process.pe),
                "call aclshmem_free, aclshmem_finalize, aclrtResetDevice and aclFinalize, in that "
                "order",
                {},
                true});
    }
    flush_repeats();
    mark_gone(process.slot);
    dispatch();
}

__attribute__((constructor)) void on_load() {
    // A hung rank is killed, and what it had printed must not die in its buffer.
    setvbuf(stdout, nullptr, _IOLBF, 0);
    std::at_quick_exit(leave);
    pthread_atfork(nullptr, nullptr, [] {
        process.forked = true;
        process.slot = process.device = process.pe = -1;
    });
}

}  // namespace

Machine::Machine(uint64_t arena_bytes) : arena(pointer_to(layout::kArena), arena_bytes) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    if (pthread_mutex_init(&lock, &attributes) != 0) {
        // qemu-user has no robust mutexes. A rank that dies holding this one falls to the timeout.
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_STALLED);
        pthread_mutex_init(&lock, &attributes);
    }
    slots_used = settings().launched_ranks;
    for (int slot = 0; slot < slots_used; ++slot) slots[slot].host = HostState::kExpected;
}

uint64_t Machine::random(uint64_t bound) {
    uint64_t bits = random_state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits ^ bits >> 31) % bound;
}

void attach(int device) {
    if (machine_file >= 0) {
        give_up("a process forked after aclrtSetDevice uses a device",
                "fork the ranks before any ACL call");
    }
    open_machine();
    Locked locked;
    process.slot = choose_slot(device);
    own_slot().pid = getpid();
    own_slot().host = HostState::kOutside;
    machine().slots_used = std::max(machine().slots_used, process.slot + 1);
    publish_host_status(process.slot, "outside");
    report_crashes();
    on_exit([](int status, void*) { exit_status = status; }, nullptr);
}

void map_shared(uint64_t address, uint64_t bytes) {
    map(address, bytes, MAP_SHARED, machine_file, address - layout::kBase);
}

void map_private(uint64_t address, uint64_t bytes) {
    map(address, bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void release_shared_pages(uint64_t address, uint64_t bytes) {
    fallocate(machine_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, address - layout::kBase,
              bytes);
}

void give_up(const std::string& message, const std::string& fix) {
    report({rule::kModelLimit, message, fix, {}});
    _exit(4);
}

Arena& arena() { return machine().arena; }

void arena_exhausted() {
    give_up(format("checking stopped: the checker's state outgrew its %lu KiB",
                   settings().checker_bytes >> 10),
            "use a smaller case, or raise SHMEMTEST_CHECKER_MEMORY");
}

}  // namespace shmemtest::model

// Programs are linked with --wrap for the ways out that run no destructors.
#pragma GCC visibility push(default)
extern "C" {

[[noreturn]] void __wrap__exit(int status) {
    shmemtest::model::exit_status = status;
    shmemtest::model::leave();
    _exit(status);
}

[[noreturn]] void __wrap__Exit(int status) { __wrap__exit(status); }

[[noreturn]] void __wrap_quick_exit(int status) {
    shmemtest::model::exit_status = status;
    std::quick_exit(status);
}
}
#pragma GCC visibility pop
