#include "simulation/simulation_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "simulation/journal.h"
#include "simulation/simulation.h"

namespace shmemtest::model {
namespace {

constexpr off_t kFileBytes = layout::kGlobalEnd - layout::kBase;
static_assert(sizeof(Simulation) <= layout::kArena - layout::kSimulation);
constexpr useconds_t kRetryUs = 20'000;

int simulation_file = -1;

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

// Each user of the simulation holds a read lock on its first byte, which ends with the process.
bool lock_first_byte(short kind) {
    struct flock range = {};
    range.l_type = kind;
    range.l_len = 1;
    return fcntl(simulation_file, F_SETLK, &range) == 0;
}

// A command's jobs follow one another, and each starts from a clean simulation if it can.
bool clear_if_unused() {
    while (!lock_first_byte(F_WRLCK)) {
        // The launcher is ending all that use a halted simulation.
        if (!simulation().halted) return false;
        usleep(kRetryUs);
    }
    release_shared_pages(layout::kStatusTable, layout::kGlobalEnd - layout::kStatusTable);
    journal(R"({"type":"cleared"})");
    flush_journal();
    return true;
}

}  // namespace

bool is_simulation_open() { return simulation_file >= 0; }

void open_simulation() {
    simulation_file = open(settings().simulation_path.c_str(), O_RDWR | O_CLOEXEC);
    if (simulation_file < 0) {
        give_up(format("cannot open the model's shared memory: %s", std::strerror(errno)),
                "the CPU model needs all ranks on the launcher's host");
    }
    // Whoever comes first builds the simulation; the file's size says that someone has.
    flock(simulation_file, LOCK_EX);
    struct stat status = {};
    fstat(simulation_file, &status);
    const bool first = status.st_size != kFileBytes;
    if (first && ftruncate(simulation_file, kFileBytes) != 0) {
        give_up(format("cannot size the model's shared memory: %s", std::strerror(errno)),
                "lift `ulimit -f`; the file is sparse");
    }
    map_shared(layout::kBase, layout::kArena - layout::kBase + settings().checker_bytes);
    if (first || (settings().wrapped && clear_if_unused()))
        new (&simulation()) Simulation(settings().checker_bytes);
    lock_first_byte(F_RDLCK);
    flock(simulation_file, LOCK_UN);
}

void map_shared(uint64_t address, uint64_t bytes) {
    map(address, bytes, MAP_SHARED, simulation_file, address - layout::kBase);
}

void map_private(uint64_t address, uint64_t bytes) {
    map(address, bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void release_shared_pages(uint64_t address, uint64_t bytes) {
    fallocate(simulation_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, address - layout::kBase,
              bytes);
}

}  // namespace shmemtest::model
