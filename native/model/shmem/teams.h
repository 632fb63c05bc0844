// This rank's teams. Making one involves no other rank.
#pragma once

#include <cstdint>
#include <optional>

namespace shmemtest::model {

// The library declares room for more, but marks those in use in one 64-bit word.
constexpr int kMaxTeams = 64;

struct Team {
    int world_pe(int member) const { return start + member * stride; }
    // Returns -1 for a rank outside the team.
    int member(int pe) const;

    int start;
    int stride;
    int size;
};

std::optional<Team> find_team(int handle);
void forget_teams();

}  // namespace shmemtest::model
