// What the build plants in kernels.
#pragma once

namespace shmemtest::model {

class Core;

// Call as a core starts a kernel.
void reset_block_locals(const Core& core);

}  // namespace shmemtest::model
