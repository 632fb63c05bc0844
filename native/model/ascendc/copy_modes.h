// The registers that change what a core's copies between global memory and UB do.
#pragma once

#include "ascendc/copy_shapes.h"
#include "simulation/call.h"

namespace shmemtest::model {

struct CopyModes : CorePart {
    // Calls copy(offset in the target, offset in the source) for each turn of the two loops.
    template <class Copy>
    void loop(AscendC::DataCopyMVType way, Copy copy) const {
        const AscendC::LoopModeParams& mode = loops[static_cast<int>(way)];
        for (uint32_t outer = 0; outer < mode.loop2Size; ++outer) {
            for (uint32_t inner = 0; inner < mode.loop1Size; ++inner)
                copy(outer * mode.loop2DstStride + inner * mode.loop1DstStride,
                     outer * mode.loop2SrcStride + inner * mode.loop1SrcStride);
        }
    }

    static constexpr AscendC::LoopModeParams kOnce = {1, 1};
    AscendC::LoopModeParams loops[2] = {kOnce, kOnce};
    std::optional<uint64_t> pad_value;
};

}  // namespace shmemtest::model
