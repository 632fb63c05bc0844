#include "ascendc/unit_call.h"

#include "simulation/memory/memory.h"

namespace shmemtest::model {

// A card loads it all the same. To refuse would spoil the data, and bring findings that are false.
bool check_global_source(Call& call, uint64_t address, uint64_t bytes) {
    if (call.check_global(address, bytes, "reads")) return true;
    if (!is_allocated(address, 1)) return false;
    const Allocation allocation = *allocation_near(address);
    const uint64_t within_margin = std::clamp<uint64_t>(allocation.bytes, 1 << 10, 1 << 20);
    return bytes <= allocation.end() - address + within_margin;
}

bool UnitCall::needs_950(const char* what, const char* fix) {
    if (!chip().is_950())
        fail(rule::kApiMissing, format("the %s has no %s", chip().name.c_str(), what), fix);
    return chip().is_950();
}

bool UnitCall::within(const char* field, uint64_t value, uint64_t most) {
    if (value > most) {
        fail(rule::kCubeLimit,
             format("%s has %s = %lu; the limit is %lu", name, field, value, most),
             "split it into several calls");
    }
    return value <= most;
}

Holes UnitCall::read_padded(Operation& operation, uint64_t address, uint64_t bytes) {
    Holes holes;
    if (!checking()) return holes;
    uint64_t seen = 0;
    core().local_shadow.look(address, address + bytes, [&](uint64_t begin, const Cell& cell) {
        if (!cell.defined()) return;
        if (begin > address + seen) holes.push_back({seen, begin - address - seen});
        seen = cell.end - address;
    });
    if (seen < bytes) holes.push_back({seen, bytes - seen});

    uint64_t done = 0;
    for (const Hole& hole : holes) {
        operation.read(address + done, hole.offset - done);
        poison_unwritten(core().local_shadow, address + hole.offset, hole.bytes);
        done = hole.offset + hole.bytes;
    }
    operation.read(address + done, bytes - done);
    return holes;
}

void UnitCall::leave_unwritten(uint64_t address, const Holes& holes) {
    for (const Hole& hole : holes)
        core().holder_of(address)->local_shadow.forget(address + hole.offset,
                                                       address + hole.offset + hole.bytes);
}

}  // namespace shmemtest::model
