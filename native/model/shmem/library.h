// What the library keeps for the life of an instance, beside its heap.
#pragma once

#include "aclshmem/host.h"

namespace shmemtest::model {

// Call before an initialisation is checked. Ends the run if it would make a second instance.
void refuse_second_instance(const aclshmemx_init_attr_t& attributes);
// Call once the rank has joined.
void open_library(const aclshmemx_init_attr_t& attributes);

}  // namespace shmemtest::model
