// What the processes of a job can order each other through, besides ACL, SHMEM and MPI: files,
// pipes, sockets and shared memory. Each has a name that is the same in every process.
#pragma once

#include <cstdint>
#include <optional>

namespace shmemtest::model {

// Names are objects as release_to() takes them, and no address is one.
uint64_t name_of_path(const char* path);
uint64_t name_of_open_file(int file);
// Returns a name for itself, and for an address in memory that other processes may have mapped.
std::optional<uint64_t> name_among_processes(uint64_t object);

// The file is -1 for anonymous memory, which only a fork shares.
void note_shared_mapping(uint64_t address, uint64_t bytes, int file, uint64_t offset);
void note_socket_pair(int first, int second);

}  // namespace shmemtest::model
