// A core's on-chip memories.
#pragma once

#include <cstdint>

namespace shmemtest::model {

enum class Store {
    kUb,
    kL1,
    kL0A,
    kL0B,
    kL0C,
    kBias,
    kFixpipeTable,
    kL0AScales,
    kL0BScales,
    kL0BIndices,
    kCount
};

// The scales of an operand in L0A or L0B lie in a memory of their own, at its offset over this.
constexpr uint32_t kScaleAddressRatio = 16;
// So do the indices of a sparse operand in L0B.
constexpr uint32_t kIndexAddressRatio = 4;

const char* store_name(Store store);
uint32_t capacity_of(Store store);

}  // namespace shmemtest::model
