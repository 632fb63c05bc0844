#include "shmem/teams.h"

#include <algorithm>

#include "aclshmem/host.h"
#include "simulation/simulation.h"

namespace shmemtest::model {
namespace {

std::optional<Team> teams[kMaxTeams];

}  // namespace

int Team::member(int pe) const {
    const int distance = pe - start;
    return distance >= 0 && distance % stride == 0 && distance / stride < size ? distance / stride
                                                                               : -1;
}

std::optional<Team> find_team(int handle) {
    if (process.pe < 0 || handle < 0 || handle >= kMaxTeams) return std::nullopt;
    return handle == ACLSHMEM_TEAM_WORLD ? Team{0, 1, process.pe_count} : teams[handle];
}

void forget_teams() { std::fill_n(teams, kMaxTeams, std::nullopt); }

}  // namespace shmemtest::model

using namespace shmemtest::model;

int aclshmem_team_split_strided(aclshmem_team_t parent_handle, int start, int stride, int size,
                                aclshmem_team_t* made) {
    if (made == nullptr) return ACLSHMEM_INVALID_PARAM;
    *made = ACLSHMEM_TEAM_INVALID;
    const auto parent = find_team(parent_handle);
    if (!parent || start < 0 || size < 1 || stride < 1 || stride >= ACLSHMEM_MAX_PES ||
        start + int64_t{stride} * (size - 1) >= parent->size)
        return ACLSHMEM_INVALID_PARAM;
    const Team team{parent->world_pe(start), size > 1 ? parent->stride * stride : 1, size};
    if (team.member(process.pe) < 0) return ACLSHMEM_SUCCESS;
    const auto room = std::find(teams + 1, teams + kMaxTeams, std::nullopt);
    if (room == teams + kMaxTeams) return ACLSHMEM_INNER_ERROR;
    *room = team;
    *made = room - teams;
    return ACLSHMEM_SUCCESS;
}

int aclshmem_team_split_2d(aclshmem_team_t parent_handle, int x_range, aclshmem_team_t* x_team,
                           aclshmem_team_t* y_team) {
    if (x_team == nullptr || y_team == nullptr || x_range <= 0) return ACLSHMEM_INVALID_PARAM;
    *x_team = *y_team = ACLSHMEM_TEAM_INVALID;
    const auto parent = find_team(parent_handle);
    if (!parent) return ACLSHMEM_INVALID_PARAM;
    const int width = std::min(x_range, parent->size);
    const int column = parent->member(process.pe) % width;
    const int row_start = parent->member(process.pe) - column;
    if (const int code = aclshmem_team_split_strided(
            parent_handle, row_start, 1, std::min(width, parent->size - row_start), x_team))
        return code;
    return aclshmem_team_split_strided(parent_handle, column, width,
                                       (parent->size - column + width - 1) / width, y_team);
}

void aclshmem_team_destroy(aclshmem_team_t handle) {
    if (find_team(handle)) teams[handle].reset();
}

int aclshmem_team_my_pe(aclshmem_team_t handle) {
    const auto team = find_team(handle);
    return team ? team->member(process.pe) : -1;
}

int aclshmem_team_n_pes(aclshmem_team_t handle) {
    const auto team = find_team(handle);
    return team ? team->size : -1;
}

int aclshmem_team_pe_mapping(aclshmem_team_t handle, int member) {
    const auto team = find_team(handle);
    return team && member >= 0 && member < team->size ? team->world_pe(member) : -1;
}

int aclshmem_team_translate_pe(aclshmem_team_t from, int member, aclshmem_team_t to) {
    const auto team = find_team(to);
    return team ? team->member(aclshmem_team_pe_mapping(from, member)) : -1;
}
