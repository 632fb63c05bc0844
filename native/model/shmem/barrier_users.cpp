#include "shmem/barrier_users.h"

#include <algorithm>
#include <map>

#include "simulation/call.h"
#include "simulation/cores/launch.h"

namespace shmemtest::model {
namespace {

struct User {
    bool is_host() const { return call.actor.is_host(); }
    // What one stream, or one host thread, does is in order.
    bool shares_turns_with(const User& other) const {
        return is_host() == other.is_host() && call.actor.stream() == other.call.actor.stream();
    }
    std::string describe() const {
        return is_host() ? "the host's barrier, which is a kernel on SHMEM's own stream"
                         : format("%s on stream %u", kernel, call.actor.stream());
    }

    Place call = {};
    Place launch = {};
    const char* kernel = "";
};

struct Turns {
    User last;
    int cores_inside = 0;
    uint32_t stream_inside = 0;
    // Any one of these shows that the last user has finished with the counter.
    std::vector<Stamp> exits;
};

Turns& turns_of(aclshmem_team_t team) {
    static auto& all = *new std::map<aclshmem_team_t, Turns>;
    return all[team];
}

User user_of(Call& call) {
    const Place place = {call.site(), call.clock().core()};
    if (call.on_host()) return {place, place};
    return {place, call.core().launch().place(), call.core().launch().name};
}

void report_sharing(const User& first, const User& second, aclshmem_team_t team) {
    std::vector<Place> places;
    for (const User* user : {&first, &second}) {
        if (user->launch.site != user->call.site) places.push_back(user->launch);
        places.push_back(user->call);
    }
    if (already_reported(rule::kSharedBarrier, places[0].site, places[1].site)) return;
    report(
        {rule::kSharedBarrier,
         format("two kernels of rank %d can be in the same team's barrier at once: %s, and %s\n"
                "%s has one barrier counter on each rank, so either can let the other's peers "
                "through, or hang them",
                process.pe, first.describe().c_str(), second.describe().c_str(),
                team == ACLSHMEM_TEAM_WORLD ? "the world team" : format("team %d", team).c_str()),
         first.is_host() && second.is_host() ? "let one host thread at a time call the barrier"
         : first.is_host() || second.is_host()
             ? "synchronise the kernel's stream between its launch and the host's barrier"
             : "give each stream a team of its own from aclshmem_team_split_strided; or launch "
               "both on one stream, or make the second wait for an event recorded after the first",
         places});
}

}  // namespace

BarrierUse::BarrierUse(Call& call, aclshmem_team_t team) : call_(call), team_(team) {
    if (!checking()) return;
    Turns& turns = turns_of(team);
    const User user = user_of(call);
    if (turns.last.call.site != 0 && !user.shares_turns_with(turns.last)) {
        const bool ordered = std::any_of(turns.exits.begin(), turns.exits.end(), [&](Stamp exit) {
            return call.clock().knows(kScalar, exit);
        });
        if (!ordered) report_sharing(turns.last, user, team);
    }
    if (!call.on_host()) {
        // Takes its turn all the same, so that no hang of the model's own making follows.
        const uint32_t stream = user.call.actor.stream();
        const auto is_free = [&] { return !turns.cores_inside || turns.stream_inside == stream; };
        if (!is_free())
            call.core().wait_until(is_free, {Awaited::kBarrier, "a SHMEM barrier"}, call.site());
        turns.stream_inside = stream;
        ++turns.cores_inside;
    }
    turns.last = user;
    turns.exits.clear();
}

BarrierUse::~BarrierUse() {
    if (!checking()) return;
    Turns& turns = turns_of(team_);
    turns.cores_inside -= !call_.on_host();
    turns.exits.push_back(call_.clock().issue(kScalar));
}

}  // namespace shmemtest::model
