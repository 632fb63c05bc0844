// How ranks name the job that they join.
#pragma once

#include "aclshmem/host.h"
#include "machine/call.h"

namespace shmemtest::model {

// The same for all ranks of one job. Reports, and returns nothing, if the attributes name none.
std::string meeting_point(Call& call, aclshmemx_bootstrap_t mode,
                          const aclshmemx_init_attr_t& attributes);

}  // namespace shmemtest::model
