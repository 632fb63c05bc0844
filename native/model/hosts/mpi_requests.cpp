// MPI's calls that start and complete requests.
#include <map>
#include <mutex>

#include "hosts/mpi_post.h"

namespace shmemtest::model::mpi {
namespace {

struct Requests {
    std::mutex mutex;
    std::map<Word, Completion> under_way;
    std::map<Word, std::function<Completion()>> persistent;
};

Requests& requests() {
    static auto& all = *new Requests;
    return all;
}

// Completing a request resets its handle, so the handles are read beforehand.
class Batch {
public:
    Batch(int count, Word array, Word statuses, int status_count)
        : statuses(statuses, status_count) {
        for (int index = 0; index < count; ++index)
            handles_.push_back(abi()->handle_at(array, index));
    }

    // MPI gives a negative index when it had no request to complete.
    void complete(int index, int status_index) const {
        if (index < 0) return;
        std::unique_lock guard(requests().mutex);
        const auto request = requests().under_way.extract(handles_[index]);
        guard.unlock();
        if (request) request.mapped()(statuses.at(status_index));
    }
    void complete_all() const {
        for (size_t index = 0; index < handles_.size(); ++index) complete(index, index);
    }
    void complete_some(int count, const int* indices) const {
        for (int index = 0; index < count; ++index) complete(indices[index], index);
    }

    const Statuses statuses;

private:
    std::vector<Word> handles_;
};

template <class Original, class Finish>
int complete(bool waits, int count, Word array, Word statuses, int status_count, Original original,
             Finish finish) {
    if (abi() == nullptr) return original(statuses);
    const Batch batch(count, array, statuses, status_count);
    std::optional<MayBlock> blocked;
    if (waits) blocked.emplace();
    const int result = original(batch.statuses.at());
    if (result == 0) finish(batch);
    return result;
}

#define COMPLETES(name, waits, count, array, status_count, finish, ...)        \
    complete(                                                                  \
        waits, count, array, given, status_count,                              \
        [&](Word statuses) { return MODEL_MPI(name, __VA_ARGS__, statuses); }, \
        [&](const Batch& batch) { finish; })

int wait(Word request, Word given) {
    return COMPLETES(Wait, true, 1, request, 1, batch.complete_all(), request);
}

int test(Word request, int* done, Word given) {
    return COMPLETES(Test, false, 1, request, 1, if (*done) batch.complete_all(), request, done);
}

int wait_all(int count, Word array, Word given) {
    return COMPLETES(Waitall, true, count, array, count, batch.complete_all(), count, array);
}

int test_all(int count, Word array, int* done, Word given) {
    return COMPLETES(Testall, false, count, array, count, if (*done) batch.complete_all(), count,
                     array, done);
}

int wait_any(int count, Word array, int* index, Word given) {
    return COMPLETES(Waitany, true, count, array, 1, batch.complete(*index, 0), count, array,
                     index);
}

int test_any(int count, Word array, int* index, int* done, Word given) {
    return COMPLETES(Testany, false, count, array, 1, if (*done) batch.complete(*index, 0), count,
                     array, index, done);
}

int wait_some(int count, Word array, int* done, int* indices, Word given) {
    return COMPLETES(Waitsome, true, count, array, count, batch.complete_some(*done, indices),
                     count, array, done, indices);
}

int test_some(int count, Word array, int* done, int* indices, Word given) {
    return COMPLETES(Testsome, false, count, array, count, batch.complete_some(*done, indices),
                     count, array, done, indices);
}

void start(int count, Word array) {
    for (int index = 0; abi() && index < count; ++index) {
        const Word pointer = array + index * abi()->handle_bytes;
        std::unique_lock guard(requests().mutex);
        const auto found = requests().persistent.find(abi()->handle_at(pointer));
        if (found == requests().persistent.end()) continue;
        guard.unlock();
        on_completion(pointer, found->second());
    }
}

int free_request(Word pointer) {
    if (abi()) {
        std::lock_guard guard(requests().mutex);
        requests().under_way.erase(abi()->handle_at(pointer));
        requests().persistent.erase(abi()->handle_at(pointer));
    }
    return MODEL_MPI(Request_free, pointer);
}

MODEL_REPLACES_IMPORTS void replace_request_calls() {
    replace_import("MPI_Wait", wait);
    replace_import("MPI_Test", test);
    replace_import("MPI_Waitall", wait_all);
    replace_import("MPI_Testall", test_all);
    replace_import("MPI_Waitany", wait_any);
    replace_import("MPI_Testany", test_any);
    replace_import("MPI_Waitsome", wait_some);
    replace_import("MPI_Testsome", test_some);
    replace_import("MPI_Request_free", free_request);
    replace_import(
        "MPI_Start", +[](Word request) {
            start(1, request);
            return MODEL_MPI(Start, request);
        });
    replace_import(
        "MPI_Startall", +[](int count, Word array) {
            start(count, array);
            return MODEL_MPI(Startall, count, array);
        });
}

}  // namespace

MpiPost* post() {
    if (!has_joined()) return nullptr;
    if (!job().mpi_post) job().mpi_post = new (arena().allocate(sizeof(MpiPost))) MpiPost;
    return job().mpi_post;
}

void on_completion(Word request_pointer, Completion completion) {
    if (!completion) return;
    std::lock_guard guard(requests().mutex);
    requests().under_way[abi()->handle_at(request_pointer)] = std::move(completion);
}

void on_start(Word request_pointer, std::function<Completion()> start) {
    std::lock_guard guard(requests().mutex);
    requests().persistent[abi()->handle_at(request_pointer)] = std::move(start);
}

MayBlock::MayBlock() {
    Locked locked(process.slot >= 0);
    if (process.slot >= 0) pass_over_host(true);
}

MayBlock::~MayBlock() {
    Locked locked(process.slot >= 0);
    if (process.slot >= 0) pass_over_host(false);
}

Statuses::Statuses(Word given, int count) : first_(given) {
    if (given != abi()->ignored_status) return;
    own_.resize(std::max(count, 1) * abi()->status_bytes);
    first_ = address_of(own_.data());
}

}  // namespace shmemtest::model::mpi
