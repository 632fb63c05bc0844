// Tells the checker what this rank's accesses to come are sure to know, so that it can retire those
// of the past. See checker/retirement.h.
#pragma once

namespace shmemtest::model {

// For a core, between its operations, with checks on. It does nothing until the shadow has grown.
void keep_shadow_small();

}  // namespace shmemtest::model
