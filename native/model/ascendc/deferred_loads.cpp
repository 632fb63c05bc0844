#include "ascendc/deferred_loads.h"

#include <cstring>

#include "simulation/layout.h"

namespace shmemtest::model {
namespace {

constexpr size_t kMostLoads = 16;

bool overlap(uint64_t first, uint64_t first_bytes, uint64_t second, uint64_t second_bytes) {
    return first < second + second_bytes && second < first + first_bytes;
}

bool within(uint64_t inner, uint64_t inner_bytes, uint64_t outer, uint64_t outer_bytes) {
    return inner >= outer && inner + inner_bytes <= outer + outer_bytes;
}

}  // namespace

void DeferredLoads::perform(const Load& load) {
    std::memcpy(pointer_to(load.local), pointer_to(load.global), load.bytes);
}

void DeferredLoads::defer(uint64_t local, uint64_t global, uint64_t bytes) {
    before_write(local, bytes);
    if (loads_.size() == kMostLoads) perform_all();
    loads_.push_back({local, global, bytes, false});
}

uint64_t DeferredLoads::source_of(uint64_t local, uint64_t bytes) {
    for (Load& load : loads_) {
        if (!within(local, bytes, load.local, load.bytes)) continue;
        load.used = true;
        return load.global + (local - load.local);
    }
    perform_if([&](const Load& load) { return overlap(local, bytes, load.local, load.bytes); });
    return local;
}

void DeferredLoads::before_write(uint64_t address, uint64_t bytes) {
    drop_if([&](const Load& load) { return within(load.local, load.bytes, address, bytes); });
    perform_if([&](const Load& load) {
        return overlap(address, bytes, load.local, load.bytes) ||
               overlap(address, bytes, load.global, load.bytes);
    });
}

void DeferredLoads::forget_used(uint64_t local, uint64_t bytes) {
    drop_if([&](const Load& load) {
        return load.used && within(load.local, load.bytes, local, bytes);
    });
}

}  // namespace shmemtest::model
