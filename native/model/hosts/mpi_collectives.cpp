// MPI's collectives. But for a barrier, a member follows only those whose data it receives: a
// library may let it go as soon as it has that.
#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <numeric>

#include "hosts/mpi_post.h"
#include "simulation/processes/host_threads.h"
#include "simulation/sites.h"

namespace shmemtest::model::mpi {
namespace {

enum class Flow { kAllToAll, kFromRoot, kToRoot, kFromBelow, kFromNeighbours };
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
    {"MPI_Neighbor_allgather", "MPI_Ineighbor_allgather", Flow::kFromNeighbours, Count::kOne, 4, 6},
    {"MPI_Neighbor_allgatherv", "MPI_Ineighbor_allgatherv", Flow::kFromNeighbours, Count::kBySender,
     4, 7},
    {"MPI_Neighbor_alltoall", "MPI_Ineighbor_alltoall", Flow::kFromNeighbours, Count::kOne, 4, 6},
    {"MPI_Neighbor_alltoallv", "MPI_Ineighbor_alltoallv", Flow::kFromNeighbours, Count::kBySender,
     5, 8},
    {"MPI_Neighbor_alltoallw", "MPI_Ineighbor_alltoallw", Flow::kFromNeighbours, Count::kBySender,
     5, 8},
};

enum class Form { kBlocking, kImmediate, kPersistent };

struct Invocation {
    int64_t count(int index = 0) const {
        const Word given = arguments[kind.count_at];
        if (kind.count == Count::kNone) return 1;
        if (kind.count == Count::kOne) return is_large ? int64_t(given) : int(given);
        return is_large ? pointer_to<int64_t>(given)[index] : pointer_to<int>(given)[index];
    }

    const Collective& kind;
    bool is_large;  // A `_c` form, whose counts have 64 bits.
    const Arguments& arguments;
};

// The members whose data this one receives.
std::vector<int> senders_to(const Communicator& communicator, const Invocation& call) {
    const Collective& kind = call.kind;
    const int me = communicator.rank;
    const auto root = [&] { return int(call.arguments[kind.communicator_at - 1]); };
    if (kind.flow == Flow::kToRoot && root() != (communicator.is_inter() ? abi()->root : me))
        return {};
    std::vector<int> peers(communicator.peers), senders;
    std::iota(peers.begin(), peers.end(), 0);
    if (kind.flow == Flow::kFromNeighbours)
        peers = neighbours(call.arguments[kind.communicator_at], me);
    for (size_t index = 0; index < peers.size(); ++index) {
        const int peer = peers[index];
        if (peer < 0 || (kind.flow == Flow::kFromRoot && peer != root()) ||
            (kind.flow == Flow::kFromBelow && peer >= me))
            continue;
        if (call.count(kind.count == Count::kBySender ? index : me) > 0)
            senders.push_back(communicator.member_of(peer));
    }
    std::sort(senders.begin(), senders.end());
    senders.erase(std::unique(senders.begin(), senders.end()), senders.end());
    return senders;
}

uint64_t next_number(uint64_t communicator) {
    static std::mutex mutex;
    static auto& counts = *new std::map<uint64_t, uint64_t>;
    std::lock_guard guard(mutex);
    return counts[communicator]++;
}

// One member's part in one collective.
class Part {
public:
    Part(const Communicator& communicator, std::vector<int> senders)
        : size_(communicator.members),
          key_(communicator.id, next_number(communicator.id)),
          senders_(std::move(senders)) {
        if (!has_joined()) return;
        Locked locked;
        auto& gathering = post()->collectives[key_];
        Clock& clock = gathering.by_member[communicator.own_member()];
        if (checking()) clock = host_clock().release(kScalar);
        gathering.all.join(clock);
        if (has_everyone()) {
            gathering.all.settle();
            for (const int slot : gathering.waiting_slots) release_host(slot);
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
                post()->collectives[key_].waiting_slots.push_back(process.slot);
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
    bool has_everyone() const {
        return post()->collectives[key_].by_member.size() == size_t(size_);
    }

    int size_;
    std::pair<uint64_t, uint64_t> key_;
    std::vector<int> senders_;
};

bool needs_everyone(const Invocation& call) {
    const Count count = call.kind.count;
    return call.kind.flow == Flow::kAllToAll && (count == Count::kNone || count == Count::kOne) &&
           call.count() > 0;
}

bool world_is_the_job() {
    return has_joined() && find_communicator(abi()->world)->members == process.pe_count;
}

int take_part(const Invocation& call, Form form, void* function) {
    const auto original = [&] { return call_with(function, call.arguments); };
    const int at = call.kind.communicator_at;
    auto communicator = find_communicator(call.arguments[at]);
    if (!communicator) return original();
    const std::vector<int> senders = senders_to(*communicator, call);
    if (form == Form::kPersistent) {
        // Members may start such requests in different orders, so each is counted by itself.
        communicator->id = id_of_new_object(*communicator);
        const int result = original();
        if (result != 0) return result;
        on_start(call.arguments[at + 2], [members = *communicator, senders]() -> Completion {
            return [part = Part(members, senders)](Word) { part.finish(); };
        });
        return result;
    }
    const Part part(*communicator, senders);
    if (form == Form::kImmediate) {
        const int result = original();
        if (result == 0) on_completion(call.arguments[at + 1], [part](Word) { part.finish(); });
        return result;
    }
    const bool provable = needs_everyone(call) && !communicator->is_inter() && world_is_the_job();
    std::optional<MayBlock> blocked;
    if (!provable && part.lacks_a_sender()) blocked.emplace();
    const int result = provable ? part.wait_for_all(call.kind.name, original) : original();
    if (result == 0) part.finish();
    return result;
}

// Each collective has each form, with counts of either size.
constexpr size_t kVariants = 6;

const Collective& kind_of(size_t variant) { return kCollectives[variant / kVariants]; }
Form form_of(size_t variant) { return Form(variant % kVariants / 2); }

std::string name_of(size_t variant) {
    const Form form = form_of(variant);
    return std::string(form == Form::kImmediate ? kind_of(variant).immediate_name
                                                : kind_of(variant).name) +
           (form == Form::kPersistent ? "_init" : "") + (variant % 2 ? "_c" : "");
}

int take_part(size_t variant, const Arguments& arguments) {
    static std::atomic<void*> functions[kVariants * std::size(kCollectives)];
    if (!functions[variant]) functions[variant] = find_symbol(("P" + name_of(variant)).c_str());
    return take_part({kind_of(variant), variant % 2 == 1, arguments}, form_of(variant),
                     functions[variant]);
}

template <size_t variant>
int replacement(MODEL_MPI_WORDS) {
    return take_part(variant, MODEL_MPI_ARGUMENTS);
}

template <size_t... variant>
void replace_each(std::index_sequence<variant...>) {
    int (*const replacements[])(MODEL_MPI_WORDS) = {replacement<variant>...};
    for (size_t each = 0; each < std::size(replacements); ++each)
        replace_import(name_of(each).c_str(), replacements[each]);
}

MODEL_REPLACES_IMPORTS void replace_collectives() {
    replace_each(std::make_index_sequence<kVariants * std::size(kCollectives)>());
}

}  // namespace

uint64_t id_of_new_object(const Communicator& communicator) {
    return communicator.id * 0x9e3779b97f4a7c15 + next_number(~communicator.id) + 1;
}

int meet_all(const Communicator& communicator, const std::function<int()>& original) {
    std::vector<int> everyone(communicator.members);
    std::iota(everyone.begin(), everyone.end(), 0);
    const Part part(communicator, everyone);
    const MayBlock blocked;
    const int result = original();
    if (result == 0) part.finish();
    return result;
}

}  // namespace shmemtest::model::mpi
