// A rank has one counter for each team's barrier, so its streams and hosts must take turns there.
#pragma once

#include "aclshmem/host.h"

namespace shmemtest::model {

class Call;

// Lives while one core or host is in the barrier. Reports another user that is not ordered before.
class BarrierUse {
public:
    BarrierUse(Call& call, aclshmem_team_t team);
    ~BarrierUse();
    BarrierUse(const BarrierUse&) = delete;

private:
    Call& call_;
    aclshmem_team_t team_;
};

}  // namespace shmemtest::model
