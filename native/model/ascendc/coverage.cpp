// Where the counters of --coverage are kept (build/counters.py, protocol/coverage.py).
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "model/types.h"

// A shared file, so that the counts outlast a rank that crashes or is killed.
extern "C" MODEL_API void* shmemtest_counters(const char* name, const char* table, uint64_t count) {
    const size_t counter_bytes = count * sizeof(uint64_t), table_bytes = std::strlen(table);
    const char* folder = std::getenv("SHMEMTEST_MODEL_COVERAGE");
    // A binary that was built with counters may be run again without --coverage.
    if (!folder || !*folder) return std::calloc(count + 1, sizeof(uint64_t));

    const std::string path = std::string(folder) + "/" + name;
    const size_t bytes = counter_bytes + table_bytes;
    const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    // Allocated now, because a full disk would later be a SIGBUS in a kernel.
    const int error = file < 0 ? errno : posix_fallocate(file, 0, bytes);
    void* counters =
        error ? MAP_FAILED : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (counters == MAP_FAILED) {
        std::fprintf(stderr, "--coverage: cannot keep counts in %s: %s\n", path.c_str(),
                     std::strerror(error ? error : errno));
        std::abort();
    }
    close(file);
    // Every process writes the same bytes here.
    std::memcpy(static_cast<char*>(counters) + counter_bytes, table, table_bytes);
    return counters;
}
