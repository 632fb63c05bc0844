// MPI's one-sided calls. A fence that ends an epoch orders all of its window's members, since each
// must hear that the others have no more for it. The other kinds of epoch are not followed.
#include <map>
#include <mutex>

#include "hosts/mpi_post.h"

namespace shmemtest::model::mpi {
namespace {

struct Windows {
    std::mutex mutex;
    std::map<Word, Communicator> members;
};

Windows& windows() {
    static auto& all = *new Windows;
    return all;
}

template <class Original>
int make_window(Word communicator, Word pointer, Original original) {
    auto members = find_communicator(communicator);
    if (!members) return original();
    members->id = id_of_new_object(*members);
    const MayBlock blocked;
    const int result = original();
    std::lock_guard guard(windows().mutex);
    if (result == 0) windows().members.insert_or_assign(abi()->handle_at(pointer), *members);
    return result;
}

std::optional<Communicator> members_of(Word window) {
    std::lock_guard guard(windows().mutex);
    const auto found = windows().members.find(abi()->handle(window));
    return found == windows().members.end() ? std::nullopt : std::optional(found->second);
}

int fence(int assertions, Word window) {
    const auto original = [&] { return MODEL_MPI(Win_fence, assertions, window); };
    const auto members = abi() ? members_of(window) : std::nullopt;
    if (!members) return original();
    if (!(assertions & abi()->no_precede)) return meet_all(*members, original);
    const MayBlock blocked;
    return original();
}

int free_window(Word pointer) {
    const auto original = [&] { return MODEL_MPI(Win_free, pointer); };
    const auto members = abi() ? members_of(abi()->handle_at(pointer)) : std::nullopt;
    return members ? meet_all(*members, original) : original();
}

void note_unfollowed(const char* name) {
    if (abi())
        note(
            format("the model does not follow %s, so a race that only its epochs prevent is "
                   "reported all the same",
                   name));
}

#define MAKES_WINDOW(name, communicator, window)                                   \
    replace_import(                                                                \
        "MPI_" #name, +[](Word a, Word b, Word c, Word d, Word e, Word f) {        \
            return make_window(communicator, window,                               \
                               [&] { return MODEL_MPI(name, a, b, c, d, e, f); }); \
        })

#define IS_NOT_FOLLOWED(name)                                    \
    replace_import(                                              \
        "MPI_" #name, +[](Word a, Word b, Word c, Word d) {      \
            static std::once_flag said;                          \
            std::call_once(said, note_unfollowed, "MPI_" #name); \
            return MODEL_MPI(name, a, b, c, d);                  \
        })

MODEL_REPLACES_IMPORTS void replace_window_calls() {
    MAKES_WINDOW(Win_create, e, f);
    MAKES_WINDOW(Win_create_c, e, f);
    MAKES_WINDOW(Win_allocate, d, f);
    MAKES_WINDOW(Win_allocate_c, d, f);
    MAKES_WINDOW(Win_allocate_shared, d, f);
    MAKES_WINDOW(Win_allocate_shared_c, d, f);
    MAKES_WINDOW(Win_create_dynamic, b, c);
    replace_import("MPI_Win_fence", fence);
    replace_import("MPI_Win_free", free_window);
    IS_NOT_FOLLOWED(Win_post);
    IS_NOT_FOLLOWED(Win_start);
    IS_NOT_FOLLOWED(Win_lock);
    IS_NOT_FOLLOWED(Win_lock_all);
}

}  // namespace
}  // namespace shmemtest::model::mpi
