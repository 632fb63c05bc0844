#include "hosts/mpi_library.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>
#include <vector>

#include "checker/probe.h"
#include "hosts/pinned.h"
#include "simulation/processes/thread_census.h"

namespace shmemtest::model::mpi {
namespace {

struct Communicators {
    std::mutex mutex;
    std::map<Word, std::optional<Communicator>> by_handle;
    // Members make their communicators together, so they agree on these counts.
    std::map<uint64_t, uint64_t> made_with_members;
};

Communicators& communicators() {
    static auto& all = *new Communicators;
    return all;
}

std::optional<Abi> recognise_library() {
    if (const void* world = find_symbol("ompi_mpi_comm_world"))
        return Abi{8,  24, 0, 0, address_of(world), address_of(find_symbol("ompi_mpi_comm_null")),
                   -4, 1,  2};
    // Every library of MPICH's family has this, but for its build for the standard ABI.
    Dl_info library = {};
    if (dladdr(find_symbol("MPIR_Dup_fn"), &library) && !std::strstr(library.dli_fname, "mpi_abi"))
        return Abi{4, 20, 8, 1, 0x44000000, 0x04000000, -3, 2, 8192};
    return std::nullopt;
}

// Frees the group.
std::vector<int> ranks_in_world(Word group) {
    int size = 0;
    Word world = 0;
    MODEL_MPI(Group_size, group, &size);
    MODEL_MPI(Comm_group, abi()->world, &world);
    std::vector<int> members(size), in_world(size);
    std::iota(members.begin(), members.end(), 0);
    MODEL_MPI(Group_translate_ranks, group, size, members.data(), world, in_world.data());
    MODEL_MPI(Group_free, &group);
    MODEL_MPI(Group_free, &world);
    return in_world;
}

std::optional<Communicator> ask_library(Word handle, bool is_new) {
    int inter = 0, rank = 0;
    if (handle == abi()->null_communicator || MODEL_MPI(Comm_test_inter, handle, &inter))
        return std::nullopt;
    MODEL_MPI(Comm_rank, handle, &rank);
    Word group = 0;
    MODEL_MPI(Comm_group, handle, &group);
    std::vector<int> all = ranks_in_world(group);
    Communicator made{0, int(all.size()), rank};
    if (inter) {
        MODEL_MPI(Comm_remote_group, handle, &group);
        const std::vector<int> remote = ranks_in_world(group);
        const bool is_first = all.front() < remote.front();
        made.peers = remote.size();
        (is_first ? made.first_peer : made.first_local) = is_first ? all.size() : remote.size();
        all.insert(is_first ? all.end() : all.begin(), remote.begin(), remote.end());
        made.members = all.size();
    }
    if (*std::min_element(all.begin(), all.end()) < 0) {
        note("a communicator has members from outside MPI_COMM_WORLD, so its calls order nothing");
        return std::nullopt;
    }
    made.id = std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(all.data()), all.size() * sizeof(int)});
    made.id += is_new ? ++communicators().made_with_members[made.id] : 0;
    return made;
}

int note_new_communicator(int result, Word pointer) {
    if (result != 0 || abi() == nullptr) return result;
    std::lock_guard guard(communicators().mutex);
    const Word handle = abi()->handle_at(pointer);
    communicators().by_handle[handle] = ask_library(handle, true);
    return result;
}

int free_communicator(Word pointer) {
    if (abi()) {
        std::lock_guard guard(communicators().mutex);
        communicators().by_handle.erase(abi()->handle_at(pointer));
    }
    return MODEL_MPI(Comm_free, pointer);
}

// The library's own threads never end one of the program's waits.
template <class Start>
int start_library(Start start) {
    const ThreadIds before = live_threads();
    const int result = start();
    ThreadIds made = live_threads();
    for (const pid_t thread : before) made.erase(thread);
    leave_out_threads(made);
    return result;
}

#define MAKES_COMMUNICATOR(name, made)                                                        \
    replace_import(                                                                           \
        "MPI_" #name, +[](MODEL_MPI_WORDS) {                                                  \
            return note_new_communicator(MODEL_MPI(name, a, b, c, d, e, f, g, h, i, j, k, l), \
                                         made);                                               \
        })

MODEL_REPLACES_IMPORTS void replace_setup_calls() {
    replace_import(
        "MPI_Init",
        +[](Word a, Word b) { return start_library([&] { return MODEL_MPI(Init, a, b); }); });
    replace_import(
        "MPI_Init_thread", +[](Word a, Word b, Word c, Word d) {
            return start_library([&] { return MODEL_MPI(Init_thread, a, b, c, d); });
        });
    MAKES_COMMUNICATOR(Comm_dup, b);
    MAKES_COMMUNICATOR(Comm_create, c);
    MAKES_COMMUNICATOR(Comm_create_group, d);
    MAKES_COMMUNICATOR(Comm_split, d);
    MAKES_COMMUNICATOR(Comm_split_type, e);
    MAKES_COMMUNICATOR(Cart_create, f);
    MAKES_COMMUNICATOR(Cart_sub, c);
    MAKES_COMMUNICATOR(Comm_dup_with_info, c);
    MAKES_COMMUNICATOR(Graph_create, f);
    MAKES_COMMUNICATOR(Dist_graph_create, i);
    MAKES_COMMUNICATOR(Dist_graph_create_adjacent, j);
    MAKES_COMMUNICATOR(Intercomm_create, f);
    MAKES_COMMUNICATOR(Intercomm_merge, c);
    replace_import("MPI_Comm_free", free_communicator);
}

}  // namespace

void end_probe_at(std::string_view call) {
    if (Probe::current() && call.substr(0, 4) != "Test") Probe::current()->finish();
}

Word Abi::handle_at(Word array, int index) const {
    Word handle = 0;
    std::memcpy(&handle, pointer_to(array + index * handle_bytes), handle_bytes);
    return handle;
}

const Abi* abi() {
    if (!settings().whole_program) return nullptr;
    static const std::optional<Abi> found = [] {
        const auto recognised = recognise_library();
        if (!recognised)
            note("this MPI is neither Open MPI nor of MPICH's family, so its calls order nothing");
        return recognised;
    }();
    return found ? &*found : nullptr;
}

std::optional<Communicator> find_communicator(Word handle) {
    if (abi() == nullptr) return std::nullopt;
    // Every transfer comes this way, and MPI may have the operating system copy its buffer.
    if (pinned_memory_is_in_use() && process.slot >= 0) {
        Locked locked;
        retire_pinned_uses(host_clock());
    }
    std::lock_guard guard(communicators().mutex);
    const auto [entry, is_new] = communicators().by_handle.try_emplace(abi()->handle(handle));
    if (is_new) entry->second = ask_library(entry->first, false);
    return entry->second;
}

std::vector<int> neighbours(Word handle, int rank) {
    constexpr int kDistributedGraph = 3;
    int topology = 0, count = 0;
    MODEL_MPI(Topo_test, handle, &topology);
    std::vector<int> sources;
    if (topology == abi()->cartesian) {
        MODEL_MPI(Cartdim_get, handle, &count);
        sources.resize(2 * count);
        for (int axis = 0; axis < count; ++axis)
            MODEL_MPI(Cart_shift, handle, axis, 1, &sources[2 * axis], &sources[2 * axis + 1]);
    } else if (topology == kDistributedGraph) {
        int targets = 0, is_weighted = 0;
        MODEL_MPI(Dist_graph_neighbors_count, handle, &count, &targets, &is_weighted);
        std::vector<int> unused(std::max({count, targets, 1}));
        sources.resize(count + 1);
        MODEL_MPI(Dist_graph_neighbors, handle, count, sources.data(), unused.data(), targets,
                  unused.data(), unused.data());
        sources.pop_back();
    } else if (topology > 0) {
        MODEL_MPI(Graph_neighbors_count, handle, rank, &count);
        sources.resize(count);
        if (count > 0) MODEL_MPI(Graph_neighbors, handle, rank, count, sources.data());
    }
    return sources;
}

}  // namespace shmemtest::model::mpi
