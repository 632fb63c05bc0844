// Hosts that wait for a file to appear, or for what is in it, or that share memory.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "hosts/imports.h"
#include "simulation/layout.h"
#include "simulation/processes/host_threads.h"
#include "simulation/processes/shared_objects.h"

namespace shmemtest::model {
namespace {

void release_to_path(const char* path) {
    if (path && hosts_are_followed()) release_to(name_of_path(path));
}

// Whoever finds a file follows those who made it, and whoever has written to it so far.
template <class Result>
Result acquire_if_found(Result result, bool found, const char* path, int file = -1) {
    if (!found || !hosts_are_followed()) return result;
    acquire_from(name_of_path(path));
    if (file >= 0) acquire_from(name_of_open_file(file));
    return result;
}

int open_file(const char* path, int flags, mode_t mode) {
    if (flags & O_CREAT) release_to_path(path);
    const int file = open(path, flags, mode);
    return acquire_if_found(file, file >= 0 && !(flags & O_CREAT), path);
}

FILE* open_stream(const char* path, const char* mode) {
    if (*mode != 'r') release_to_path(path);
    FILE* stream = std::fopen(path, mode);
    return acquire_if_found(stream, stream && *mode == 'r', path, stream ? fileno(stream) : -1);
}

// The C library's own writes are not seen, so these stand for them.
template <int (*original)(FILE*)>
int flush_stream(FILE* stream) {
    if (stream && hosts_are_followed() && fileno(stream) > STDERR_FILENO &&
        (fcntl(fileno(stream), F_GETFL) & O_ACCMODE) != O_RDONLY)
        release_to(name_of_open_file(fileno(stream)));
    return original(stream);
}

int look_at_file(const char* path, struct stat* status) {
    const int result = stat(path, status);
    return acquire_if_found(result, result == 0, path);
}

void* map_memory(void* wanted, size_t bytes, int protection, int flags, int file, off_t offset) {
    void* memory = mmap(wanted, bytes, protection, flags, file, offset);
    if (memory != MAP_FAILED && flags & MAP_SHARED && protection & PROT_WRITE)
        note_shared_mapping(address_of(memory), bytes, flags & MAP_ANONYMOUS ? -1 : file, offset);
    return memory;
}

MODEL_REPLACES_IMPORTS void replace_path_calls() {
    for (const char* name : {"open", "open64"}) replace_import(name, open_file);
    for (const char* name : {"fopen", "fopen64"}) replace_import(name, open_stream);
    for (const char* name : {"stat", "stat64"}) replace_import(name, look_at_file);
    for (const char* name : {"mmap", "mmap64"}) replace_import(name, map_memory);
    replace_import("fflush", flush_stream<std::fflush>);
    replace_import("fclose", flush_stream<std::fclose>);
    replace_import(
        "access", +[](const char* path, int mode) {
            const int result = access(path, mode);
            return acquire_if_found(result, result == 0, path);
        });
    replace_import(
        "rename", +[](const char* from, const char* to) {
            return release_to_path(to), std::rename(from, to);
        });
    replace_import(
        "socketpair", +[](int domain, int type, int protocol, int* ends) {
            const int result = socketpair(domain, type, protocol, ends);
            if (result == 0) note_socket_pair(ends[0], ends[1]);
            return result;
        });
}

}  // namespace
}  // namespace shmemtest::model
