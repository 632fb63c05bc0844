#include "cube/cube_call.h"

namespace shmemtest::model {

bool CubeCall::needs_950(const char* what, const char* fix) {
    if (!chip().is_950())
        fail(rule::kApiMissing, format("the %s has no %s", chip().name.c_str(), what), fix);
    return chip().is_950();
}

bool CubeCall::within(const char* field, uint64_t value, uint64_t most) {
    if (value > most) {
        fail(rule::kCubeLimit,
             format("%s has %s = %lu; the limit is %lu", name, field, value, most),
             "split it into several calls");
    }
    return value <= most;
}

uint64_t CubeCall::locate(const AscendC::TBuffAddr& tensor, Store store, uint64_t bytes,
                          uint32_t alignment) {
    if (store_of(tensor) == store) return check_local(tensor, bytes, alignment);
    fail(rule::kWrongMemory,
         format("%s is given a tensor in %s where it needs one in %s", name,
                store_name(store_of(tensor)), store_name(store)),
         "L1 is TPosition::A1 or B1, L0A is A2, L0B is B2, and L0C is CO1");
    return 0;
}

uint64_t CubeCall::locate_scales(const AscendC::TBuffAddr& operand, uint64_t bytes) {
    const Store store = store_of(operand) == Store::kL0A ? Store::kL0AScales : Store::kL0BScales;
    const uint64_t offset = operand.bufferAddr / kScaleAddressRatio;
    const uint64_t address = core().base_of(store) + offset;
    if (offset + bytes <= capacity_of(store)) return address;
    fail(rule::kLocalBounds,
         format("%s uses %s, but there are only %u", name,
                core().describe_local(address, bytes).c_str(), capacity_of(store)),
         "correct the steps or the dstStride of LoadData2DMxParams");
    return 0;
}

Holes CubeCall::read_padded(Operation& operation, uint64_t address, uint64_t bytes) {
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

void CubeCall::leave_unwritten(uint64_t address, const Holes& holes) {
    for (const Hole& hole : holes)
        core().local_shadow.forget(address + hole.offset, address + hole.offset + hole.bytes);
}

void Runs::read(Operation& operation) const {
    const Runs runs = joined();
    for (uint64_t index = 0; checking() && index < runs.count; ++index)
        operation.read(runs.start(index), runs.bytes);
}

void Runs::write(Operation& operation) const {
    const Runs runs = joined();
    for (uint64_t index = 0; checking() && index < runs.count; ++index)
        operation.write(runs.start(index), runs.bytes);
}

void refuse_if(bool used, const char* feature) {
    if (used) give_up(format("the model lacks %s", feature), "");
}

}  // namespace shmemtest::model
