// MPI's collectives. But for a barrier, a member follows only those whose data it receives: a
// library may let it go as soon as it has that.
#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "hosts/mpi_post.h"
#include "simulation/processes/host_threads.h"
#include "simulation/sites.h"

namespace shmemtest::model::mpi {
namespace {

enum class Flow { kAllToAll, kFromRoot, kToRoot, kFromBelow };
// What the argument that counts the received elements is.
enum class Count { kNone, kOne, kBySender, kByReceiver };

struct Collective {
    const char* name;
    const char* immediate_name;
    Flow flow;
    Count count;
    // Positions among the arguments. A root comes before the communicator, and a request after it.
    int count_at;
    int communicator_at;
};

constexpr Collective kCollectives[] = {
    {"MPI_Barrier", "MPI_Ibarrier", Flow::kAllToAll, Count::kNone, 0, 0},
    {"MPI_Bcast", "MPI_Ibcast", Flow::kFromRoot, Count::kOne, 1, 4},
    {"MPI_Scatter", "MPI_Iscatter", Flow::kFromRoot, Count::kOne, 4, 7},
    {"MPI_Scatterv", "MPI_Iscatterv", Flow::kFromRoot, Count::kOne, 5, 8},
    {"MPI_Reduce", "MPI_Ireduce", Flow::kToRoot, Count::kOne, 2, 6},
    {"MPI_Gather", "MPI_Igather", Flow::kToRoot, Count::kOne, 4, 7},
    {"MPI_Gatherv", "MPI_Igatherv", Flow::kToRoot, Count::kBySender, 4, 8},
    {"MPI_Allreduce", "MPI_Iallreduce", Flow::kAllToAll, Count::kOne, 2, 5},
    {"MPI_Allgather", "MPI_Iallgather", Flow::kAllToAll, Count::kOne, 4, 6},
    {"MPI_Allgatherv", "MPI_Iallgatherv", Flow::kAllToAll, Count::kBySender, 4, 7},
    {"MPI_Alltoall", "MPI_Ialltoall", Flow::kAllToAll, Count::kOne, 4, 6},
    {"MPI_Alltoallv", "MPI_Ialltoallv", Flow::kAllToAll, Count::kBySender, 5, 8},
    {"MPI_Alltoallw", "MPI_Ialltoallw", Flow::kAllToAll, Count::kBySender, 5, 8},
    {"MPI_Reduce_scatter", "MPI_Ireduce_scatter", Flow::kAllToAll, Count::kByReceiver, 2, 5},
    {"MPI_Reduce_scatter_block", "MPI_Ireduce_scatter_block", Flow::kAllToAll, Count::kOne, 2, 5},
    {"MPI_Scan", "MPI_Iscan", Flow::kFromBelow, Count::kOne, 2, 5},
    {"MPI_Exscan", "MPI_Iexscan", Flow::kFromBelow, Count::kOne, 2, 5},
};

using Arguments = std::array<Word, 10>;

bool receives_from(int sender, int me, const Collective& kind, const Arguments& arguments) {
    const auto root = [&] { return int(arguments[kind.communicator_at - 1]); };
    if ((kind.flow == Flow::kFromRoot && sender != root()) ||
        (kind.flow == Flow::kToRoot && me != root()) ||
        (kind.flow == Flow::kFromBelow && sender >= me))
        return false;
    const Word count = arguments[kind.count_at];
    if (kind.count == Count::kNone) return true;
    if (kind.count == Count::kOne) return int(count) > 0;
    return pointer_to<int>(count)[kind.count == Count::kBySender ? sender : me] > 0;
}

// One member's part in one collective.
class Part {
public:
    Part(const Communicator& communicator, const Collective& kind, const Arguments& arguments)
        : size_(communicator.size), key_(communicator.id, next_number(communicator.id)) {
        for (int sender = 0; sender < size_; ++sender) {
            if (receives_from(sender, communicator.rank, kind, arguments))
                senders_.push_back(sender);
        }
        if (!has_joined()) return;
        Locked locked;
        auto& gathering = post()->collectives[key_];
        Clock& clock = gathering.by_member[communicator.rank];
        if (checking()) clock = host_clock().release(kScalar);
        gathering.all.join(clock);
        if (has_everyone()) {
            gathering.all.settle();
            for (uint64_t slots = gathering.slots; slots != 0; slots &= slots - 1)
                release_host(__builtin_ctzll(slots));
        }
    }

    // Everyone is in such a call at once, so if this rank has joined its job, they all have, and
    // have said that they are here. Then one who has not is sure to hold this rank up.
    template <class Original>
    int wait_for_all(const char* name, Original original) const {
        std::optional<Waiting> waiting;
        {
            Locked locked;
            if (!has_everyone()) {
                post()->collectives[key_].slots |= uint64_t{1} << process.slot;
                waiting.emplace(
                    [this] { return has_everyone(); },
                    WaitFor{Awaited::kHostCollective, format("the other ranks in %s", name)},
                    unwound_site(name));
                waiting->let_devices_run();
            }
        }
        const int result = original();
        Locked locked;
        waiting.reset();
        return result;
    }

    bool lacks_a_sender() const {
        if (!has_joined()) return true;
        Locked locked;
        const auto& arrived = post()->collectives[key_].by_member;
        return std::any_of(senders_.begin(), senders_.end(),
                           [&](int sender) { return arrived.count(sender) == 0; });
    }

    void finish() const {
        if (!has_joined()) return;
        Locked locked;
        auto& gathering = post()->collectives[key_];
        if (senders_.size() == size_t(size_)) {
            host_clock().acquire(kScalar, gathering.all);
        } else {
            for (const int sender : senders_)
                host_clock().acquire(kScalar, gathering.by_member[sender]);
        }
        if (++gathering.departed == size_) post()->collectives.erase(key_);
    }

private:
    static uint64_t next_number(uint64_t communicator) {
        static std::mutex mutex;
        static auto& counts = *new std::map<uint64_t, uint64_t>;
        std::lock_guard guard(mutex);
        return counts[communicator]++;
    }

    bool has_everyone() const {
        return post()->collectives[key_].by_member.size() == size_t(size_);
    }

    int size_;
    std::pair<uint64_t, uint64_t> key_;
    std::vector<int> senders_;
};

bool needs_everyone(const Collective& kind, const Arguments& arguments) {
    return kind.flow == Flow::kAllToAll &&
           (kind.count == Count::kNone ||
            (kind.count == Count::kOne && int(arguments[kind.count_at]) > 0));
}

bool world_is_the_job() {
    return has_joined() && find_communicator(abi()->world)->size == process.pe_count;
}

int take_part(const Collective& kind, bool immediate, void* function, const Arguments& arguments) {
    const auto original = [&] {
        return std::apply([&](auto... words) { return call(function, words...); }, arguments);
    };
    const auto communicator = find_communicator(arguments[kind.communicator_at]);
    if (!communicator) return original();
    const Part part(*communicator, kind, arguments);
    if (immediate) {
        const int result = original();
        if (result == 0)
            on_completion(arguments[kind.communicator_at + 1], [part](Word) { part.finish(); });
        return result;
    }
    const bool provable = needs_everyone(kind, arguments) && world_is_the_job();
    std::optional<MayBlock> blocked;
    if (!provable && part.lacks_a_sender()) blocked.emplace();
    const int result = provable ? part.wait_for_all(kind.name, original) : original();
    if (result == 0) part.finish();
    return result;
}

template <size_t index, bool immediate>
int replacement(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j) {
    const Collective& kind = kCollectives[index];
    static void* const function =
        find_symbol((std::string("P") + (immediate ? kind.immediate_name : kind.name)).c_str());
    return take_part(kind, immediate, function, {a, b, c, d, e, f, g, h, i, j});
}

template <size_t... index>
void replace_each(std::index_sequence<index...>) {
    (replace_import(kCollectives[index].name, replacement<index, false>), ...);
    (replace_import(kCollectives[index].immediate_name, replacement<index, true>), ...);
}

MODEL_REPLACES_IMPORTS void replace_collectives() {
    replace_each(std::make_index_sequence<std::size(kCollectives)>());
}

}  // namespace
}  // namespace shmemtest::model::mpi
