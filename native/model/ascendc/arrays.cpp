// Arrays that a function declares in on-chip memory. Each declaration has room of its own.
#include <map>

#include "ascendc/queues.h"
#include "simulation/call.h"

namespace shmemtest::model {
namespace {

struct Arrays : CorePart {
    std::map<const void*, uint64_t> offset_by_declaration;
    uint64_t used[static_cast<int>(Store::kCount)] = {};
};

uint64_t alignment_in(Store store) {
    if (store == Store::kUb || store == Store::kL1) return 32;
    return store == Store::kBias || store == Store::kFixpipeTable ? 128 : 1024;
}

}  // namespace

MODEL_API uint64_t place_array(uint8_t position, uint64_t bytes) {
    Call call("an array");
    Arrays& arrays = call.core().part<Arrays>();
    const auto [entry, is_new] =
        arrays.offset_by_declaration.emplace(__builtin_return_address(0), 0);
    if (!is_new) return entry->second;
    const Store store = store_of(AscendC::TPosition(position));
    uint64_t& used = arrays.used[static_cast<int>(store)];
    entry->second = (used + alignment_in(store) - 1) & -alignment_in(store);
    used = entry->second + bytes;
    if (used > capacity_of(store)) {
        call.fail(rule::kLocalOverflow,
                  format("this array takes %s to %lu bytes; the %s has %u", store_name(store), used,
                         chip().name.c_str(), capacity_of(store)),
                  "use smaller or fewer arrays");
    }
    return entry->second;
}

}  // namespace shmemtest::model
