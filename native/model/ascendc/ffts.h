// A 910B's cores find each other through the FFTS address, which each must set before it
// synchronises, unless the compiler does.
#pragma once

#include <cstdint>

namespace shmemtest::model {

class Call;

// What the runtime gives the host. 0 on a 950, which needs none.
uint64_t ffts_address();
// Reports a core that synchronises without it.
void require_ffts_address(Call& call);

}  // namespace shmemtest::model
