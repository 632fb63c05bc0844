// What kernels and <<<>>> come down to.
#pragma once

#include "model/types.h"

namespace shmemtest::model {

enum class CoreKind : uint8_t { kVector, kCube };

struct KernelType {
    uint8_t cube_cores;  // Per block.
    uint8_t vector_cores;
    bool is_mix;              // Only MIX types may use SyncAll and cross-core flags.
    bool batch_mode = false;  // __schedmode__(1)
    bool sets_ffts = false;   // The compiler sets the FFTS address, so the kernel need not.
    bool auto_sync = true;    // Not compiled with --cce-auto-sync=off.
};

using KernelEntry = void (*)(const void* arguments);

// The shape of this thread's next launch.
MODEL_API void configure_launch(uint32_t blocks, void* stream);

// Between the number of blocks and the stream stands an L2 setting or a size of dynamic UB.
struct LaunchOption {
    template <class T>
    MODEL_INLINE LaunchOption(T) {}
};

}  // namespace shmemtest::model
