#include "simulation/cores/stores.h"

#include "simulation/settings.h"

namespace shmemtest::model {

const char* store_name(Store store) {
    static constexpr const char* kNames[] = {"UB", "L1", "L0A",    "L0B",    "L0C",
                                             "BT", "FB", "L0A_MX", "L0B_MX", "L0B_INDEX"};
    return kNames[static_cast<int>(store)];
}

uint32_t capacity_of(Store store) {
    const ChipFacts& facts = chip();
    const uint32_t capacities[] = {facts.ub_bytes,
                                   facts.l1_bytes,
                                   facts.l0a_bytes,
                                   facts.l0b_bytes,
                                   facts.l0c_bytes,
                                   facts.bias_table_bytes,
                                   facts.fixpipe_table_bytes,
                                   facts.l0a_bytes / kScaleAddressRatio,
                                   facts.l0b_bytes / kScaleAddressRatio,
                                   facts.l0b_bytes / kIndexAddressRatio};
    return capacities[static_cast<int>(store)];
}

}  // namespace shmemtest::model
