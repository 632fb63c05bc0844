// The program's MPI, which the model is neither compiled against nor linked with.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hosts/imports.h"

namespace shmemtest::model::mpi {

// Any argument. A handle is a pointer in Open MPI and an int in MPICH, and either fits a register.
using Word = uint64_t;

// Calls the library's own MPI_name. Arguments past those that it takes do no harm.
#define MODEL_MPI(name, ...)                                                              \
    ::shmemtest::model::mpi::call(                                                        \
        [] {                                                                              \
            static void* const function = ::shmemtest::model::find_symbol("PMPI_" #name); \
            return function;                                                              \
        }(),                                                                              \
        __VA_ARGS__)

template <class... Arguments>
int call(void* function, Arguments... arguments) {
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

struct Abi {
    Word handle(Word argument) const { return handle_bytes == 4 ? uint32_t(argument) : argument; }
    Word handle_at(Word array, int index = 0) const;

    size_t handle_bytes;
    size_t status_bytes;
    size_t source_offset;  // In a status. The tag follows.
    Word ignored_status;
    Word world;
    Word null_communicator;
};

// Null if nothing is to be followed: in a library of another kind, or under `run`, whose own use of
// MPI must not order an operator's accesses.
const Abi* abi();

struct Communicator {
    uint64_t id;  // The same in every member.
    int size;
    int rank;
};

// Nothing for an inter-communicator, or for a handle that is null.
std::optional<Communicator> find_communicator(Word handle);

}  // namespace shmemtest::model::mpi
