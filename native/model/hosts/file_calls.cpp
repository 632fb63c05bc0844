// The library calls that hand a buffer to the operating system, which returns an error where the
// host's own code would fault. What is written to a pipe, file or socket also orders hosts.
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <list>

#include "hosts/imports.h"
#include "hosts/memory_faults.h"
#include "hosts/pinned.h"
#include "simulation/processes/shared_objects.h"

namespace shmemtest::model {
namespace {

constexpr int kNoFile = -1;

template <class Original>
auto transfer(const char* name, int file, const iovec* parts, int count, bool fills,
              Original original) {
    std::list<PinnedAccess> accesses;
    for (const iovec* part = parts; part < parts + count && process.slot >= 0; ++part) {
        const uint64_t address = address_of(part->iov_base);
        if (layout::is_global(address) && part->iov_len > 0) {
            report_device_pointer(unwound_site(name), address, part->iov_len, fills);
        } else if (pinned_memory_is_in_use()) {
            accesses.emplace_back(name, address, part->iov_len, fills);
        }
    }
    const bool orders = file > STDERR_FILENO && hosts_are_followed();
    if (orders && !fills) release_to(name_of_open_file(file));
    const auto result = original();
    const int error = errno;
    if (orders && fills && result > 0) acquire_from(name_of_open_file(file));
    errno = error;
    return result;
}

template <class Original>
auto transfer(const char* name, int file, const void* buffer, size_t bytes, bool fills,
              Original original) {
    const iovec part{const_cast<void*>(buffer), bytes};
    return transfer(name, file, &part, 1, fills, original);
}

// After its file, its buffer and its size, each of these has at most one argument.
#define TRANSFERS(name, fills, ...)                                                    \
    replace_import(                                                                    \
        #name, +[](int file, void* buffer, size_t bytes, [[maybe_unused]] long last) { \
            return transfer(#name, file, buffer, bytes, fills,                         \
                            [&] { return name(file, buffer, bytes __VA_ARGS__); });    \
        })
#define AND_LAST , last
#define TRANSFERS_PARTS(name, fills)                                   \
    replace_import(                                                    \
        #name, +[](int file, const iovec* parts, int count) {          \
            return transfer(#name, file, parts, count, fills,          \
                            [&] { return name(file, parts, count); }); \
        })

size_t read_items(void* buffer, size_t size, size_t count, FILE* file) {
    return transfer("fread", kNoFile, buffer, size * count, true,
                    [&] { return std::fread(buffer, size, count, file); });
}

size_t write_items(const void* buffer, size_t size, size_t count, FILE* file) {
    return transfer("fwrite", kNoFile, buffer, size * count, false,
                    [&] { return std::fwrite(buffer, size, count, file); });
}

MODEL_REPLACES_IMPORTS void replace_file_calls() {
    TRANSFERS(read, true, );
    TRANSFERS(write, false, );
    TRANSFERS(pread, true, AND_LAST);
    TRANSFERS(pread64, true, AND_LAST);
    TRANSFERS(pwrite, false, AND_LAST);
    TRANSFERS(pwrite64, false, AND_LAST);
    TRANSFERS(recv, true, AND_LAST);
    TRANSFERS(send, false, AND_LAST);
    TRANSFERS_PARTS(readv, true);
    TRANSFERS_PARTS(writev, false);
    replace_import("fread", read_items);
    replace_import("fwrite", write_items);
}

}  // namespace
}  // namespace shmemtest::model
