// The program's MPI, which the model is neither compiled against nor linked with.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "hosts/imports.h"

namespace shmemtest::model::mpi {

// Any argument. A handle is a pointer in Open MPI and an int in MPICH, and either fits a register.
using Word = uint64_t;

// A probe's copy of the process has no peers, and would spin in any call but a test of requests.
void end_probe_at(std::string_view call);

// Calls the library's own MPI_name. Arguments past those that it takes do no harm.
#define MODEL_MPI(name, ...)                                                              \
    ::shmemtest::model::mpi::call(                                                        \
        [] {                                                                              \
            ::shmemtest::model::mpi::end_probe_at(#name);                                 \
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
    int root;        // MPI_ROOT
    int cartesian;   // MPI_CART
    int no_precede;  // MPI_MODE_NOPRECEDE
};

// Null if nothing is to be followed: in a library of another kind, or under `run`, whose own use of
// MPI must not order an operator's accesses.
const Abi* abi();

// Members are numbered as ranks are, and through both groups of an inter-communicator.
struct Communicator {
    bool is_inter() const { return peers != members; }
    int own_member() const { return first_local + rank; }
    // For a rank as a call names it, which in an inter-communicator is of the other group.
    int member_of(int peer) const { return first_peer + peer; }

    uint64_t id;  // The same in every member.
    int members;
    int rank;
    int peers = members;
    int first_local = 0;
    int first_peer = 0;
};

// Nothing for a handle that is null, or with members that another mpiexec started.
std::optional<Communicator> find_communicator(Word handle);
// The ranks that a neighbourhood collective receives from, in its order. Some may be negative.
std::vector<int> neighbours(Word handle, int rank);

// Any call's arguments, for a replacement that passes them on.
using Arguments = std::array<Word, 12>;
#define MODEL_MPI_WORDS \
    Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l
#define MODEL_MPI_ARGUMENTS (::shmemtest::model::mpi::Arguments{a, b, c, d, e, f, g, h, i, j, k, l})

inline int call_with(void* function, const Arguments& arguments) {
    end_probe_at({});
    return std::apply([&](auto... words) { return call(function, words...); }, arguments);
}

}  // namespace shmemtest::model::mpi
