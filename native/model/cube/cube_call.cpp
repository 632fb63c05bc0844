#include "cube/cube_call.h"

namespace shmemtest::model {

uint64_t CubeCall::locate(const AscendC::TBuffAddr& tensor, Store store, uint64_t bytes,
                          uint32_t alignment) {
    if (store_of(tensor) == store) return check_local(*this, tensor, bytes, alignment);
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
