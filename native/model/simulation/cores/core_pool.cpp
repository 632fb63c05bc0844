#include "simulation/cores/core_pool.h"

#include <algorithm>
#include <map>

#include "simulation/call.h"
#include "simulation/cores/launch.h"

namespace shmemtest::model {
namespace {

// A kernel whose blocks have waited for each other.
struct Gathering {
    const char* name;
    Place launch;
    Place call;
    uint32_t vector_cores;
    uint32_t cube_cores;
    Clock before;  // What had happened when its stream reached it.
    Stamp stamp;
};

// By stream, and then by size, largest first. Only the latest of a size is kept: whatever may
// overlap an earlier one may overlap that one too.
using Gatherings =
    std::map<uint32_t, std::map<std::pair<uint32_t, uint32_t>, Gathering, std::greater<>>>;

struct Pool {
    uint32_t free_vector_cores = chip().vector_cores;
    uint32_t free_cube_cores = chip().cube_cores;
    std::vector<Launch*> launches;
    Gatherings piecemeal;  // Kernels that may start with only some of their cores.
    Gatherings across_ranks;
};

Pool& pool() {
    static Pool& instance = *new Pool;
    return instance;
}

uint32_t blocks_that_fit(const KernelType& type, uint32_t vector_cores, uint32_t cube_cores) {
    return std::min(type.vector_cores ? vector_cores / type.vector_cores : UINT32_MAX,
                    type.cube_cores ? cube_cores / type.cube_cores : UINT32_MAX);
}

uint32_t most_blocks(const Launch& launch) {
    return blocks_that_fit(launch.type, chip().vector_cores, chip().cube_cores);
}

// A kernel that has begun goes first, and then the order is that of the host's launches.
void hand_out_cores() {
    Pool& cores = pool();
    std::sort(cores.launches.begin(), cores.launches.end(), [](const Launch* a, const Launch* b) {
        return std::pair(a->placed_blocks == 0, a->serial) <
               std::pair(b->placed_blocks == 0, b->serial);
    });
    for (Launch* launch : cores.launches) {
        const uint32_t wanted = launch->end_block - launch->placed_blocks;
        const uint32_t given = std::min(
            wanted, blocks_that_fit(launch->type, cores.free_vector_cores, cores.free_cube_cores));
        const bool all_or_none = launch->type.batch_mode && launch->placed_blocks == 0;
        if (all_or_none && given < std::min(wanted, most_blocks(*launch))) continue;
        launch->placed_blocks += given;
        cores.free_vector_cores -= given * launch->type.vector_cores;
        cores.free_cube_cores -= given * launch->type.cube_cores;
    }
}

std::string card() {
    return format("the %s has %u vector and %u cube cores", chip().soc.c_str(), chip().vector_cores,
                  chip().cube_cores);
}

void report_too_many_blocks(Call& call) {
    const Launch& launch = call.core().launch();
    if (already_reported(rule::kTooManyCores, launch.site, call.site())) return;
    report({rule::kTooManyCores,
            format("%s waits for all %u blocks of kernel %s, but only %u can run at once: %s",
                   call.name, launch.blocks, launch.name, most_blocks(launch), card().c_str()),
            format("launch at most %u blocks (aclrtGetDeviceInfo gives a card's cores); if "
                   "your part has more, name it with --chip",
                   most_blocks(launch)),
            {launch.place(), {call.site(), call.clock().core()}}});
}

bool may_overlap(const Gathering& a, const Gathering& b) {
    return !a.before.contains(b.stamp) && !b.before.contains(a.stamp);
}

// The kernels of other streams that can all run beside this one, and then this one.
std::vector<const Gathering*> join_rivals(Gatherings& latest, Call& call) {
    const Launch& launch = call.core().launch();
    const Actor actor = call.clock().core();
    Gathering& own = latest[actor.stream()][{launch.vector_cores(), launch.cube_cores()}];
    own = {launch.name,         launch.place(), {call.site(), actor},       launch.vector_cores(),
           launch.cube_cores(), launch.before,  call.clock().issue(kScalar)};
    std::vector<const Gathering*> rivals = {&own};
    for (const auto& [stream, by_size] : latest) {
        if (stream == actor.stream()) continue;
        for (const auto& entry : by_size) {
            const Gathering& other = entry.second;
            const auto overlaps = [&](const Gathering* rival) {
                return may_overlap(*rival, other);
            };
            if (!std::all_of(rivals.begin(), rivals.end(), overlaps)) continue;
            rivals.insert(rivals.end() - 1, &other);
            break;
        }
    }
    return rivals;
}

// Judged by order, not by what this schedule happened to do. Returns whether they outgrow the card.
bool check_rivals(const std::vector<const Gathering*>& rivals, const char* harm, const char* fix) {
    uint32_t vector_cores = 0, cube_cores = 0;
    for (const Gathering* rival : rivals) {
        vector_cores += rival->vector_cores;
        cube_cores += rival->cube_cores;
    }
    if (vector_cores <= chip().vector_cores && cube_cores <= chip().cube_cores) return false;
    std::string kernels;
    std::vector<Place> places;
    for (const Gathering* rival : rivals) {
        kernels += format("%s%s on stream %u", kernels.empty() ? "" : " and ", rival->name,
                          rival->call.actor.stream());
        places.insert(places.end(), {rival->launch, rival->call});
    }
    if (already_reported(rule::kCoresContended, places[0].site, places[1].site)) return true;
    report({rule::kCoresContended,
            format("on rank %d, %s can run at once, and want %u vector and %u cube cores; %s\n%s",
                   rank_of(process.slot), kernels.c_str(), vector_cores, cube_cores, card().c_str(),
                   harm),
            fix, places});
    return true;
}

}  // namespace

void add_to_pool(Launch& launch) { pool().launches.push_back(&launch); }

void remove_from_pool(Launch& launch) {
    auto& launches = pool().launches;
    launches.erase(std::find(launches.begin(), launches.end(), &launch));
}

void await_free_core(Core& core) {
    const Launch& launch = core.launch();
    const auto is_placed = [&] { return launch.block_of(core) < launch.placed_blocks; };
    if (!is_placed()) hand_out_cores();
    if (is_placed()) return;
    core.wait_until(is_placed,
                    {Awaited::kFreeCore,
                     format("a free core to start %s on (%s)", launch.name, card().c_str())},
                    launch.site);
}

void give_core_back(Core& core) {
    ++(core.is_vector() ? pool().free_vector_cores : pool().free_cube_cores);
    hand_out_cores();
}

bool check_all_blocks_can_meet(Call& call, bool with_other_ranks) {
    Launch& launch = call.core().launch();
    const bool is_first = !std::exchange(launch.has_gathered, true);
    if (launch.blocks > most_blocks(launch)) {
        if (is_first) report_too_many_blocks(call);
        return false;
    }
    if (!checking()) return true;
    const bool contended =
        with_other_ranks && !std::exchange(launch.has_met_ranks, true) &&
        check_rivals(
            join_rivals(pool().across_ranks, call),
            "two ranks can start them in different orders, and each wait in a barrier for "
            "a kernel that has no cores; batch mode does not prevent that",
            "order their streams with an event, or launch few enough blocks for all to fit");
    // Neither a lone block nor a kernel in batch mode ever holds only some of its cores.
    if (!is_first || launch.blocks == 1 || launch.type.batch_mode) return true;
    const auto rivals = join_rivals(pool().piecemeal, call);
    if (!contended) {
        check_rivals(rivals,
                     "each can get some of its cores, and wait there for blocks that never start",
                     "declare these kernels __schedmode__(1), so that each starts only with all "
                     "its cores; or order their streams with an event");
    }
    return true;
}

}  // namespace shmemtest::model
