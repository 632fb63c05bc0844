// How ranks name the job that they join.
#pragma once

#include "aclshmem/host.h"
#include "simulation/call.h"

namespace shmemtest::model {

// Enters the job that the attributes name, and returns its name, which all its ranks share.
// Reports, and returns nothing, if they name none.
std::string meeting_point(Call& call, aclshmemx_bootstrap_t mode,
                          const aclshmemx_init_attr_t& attributes);

}  // namespace shmemtest::model
