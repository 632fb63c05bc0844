#include "cube/cube_call.h"

#include <cstring>

#include "simulation/cores/launch.h"

namespace shmemtest::model {

bool CubeCall::needs_910b(const char* what, const char* fix) {
    if (chip().is_950())
        fail(rule::kApiMissing, format("the %s has no %s", chip().name.c_str(), what), fix);
    return !chip().is_950();
}

bool CubeCall::is_multiple(const char* field, uint64_t value, uint64_t unit) {
    if (value % unit != 0) {
        fail(rule::kMisaligned,
             format("%s has %s = %lu, which is not a multiple of %lu", name, field, value, unit),
             "round it up, and leave room for the padding");
    }
    return value % unit == 0;
}

uint64_t CubeCall::locate(const AscendC::TBuffAddr& tensor, Store store, uint64_t bytes,
                          uint32_t alignment) {
    if (store_of(tensor) == store) return check_local(*this, tensor, bytes, alignment);
    fail(rule::kWrongMemory,
         format("%s is given a tensor in %s where it needs one in %s", name,
                store_name(store_of(tensor)), store_name(store)),
         "L1 is TPosition::A1, B1 or C1, L0A is A2, L0B is B2, L0C is CO1, and BT is C2");
    return 0;
}

uint64_t CubeCall::locate_in_partner(const AscendC::TBuffAddr& tensor, uint64_t bytes,
                                     int sub_block) {
    const Launch& launch = core().launch();
    const bool is_vector = core().is_vector();
    const int partners = is_vector ? launch.type.cube_cores : launch.type.vector_cores;
    if (sub_block >= partners) {
        fail(rule::kNeedsMixKernel,
             is_vector ? format("%s writes L1, but the kernel has no cube core", name)
                       : format("%s writes the UB of sub-block %d, but each block has %d vector "
                                "core(s)",
                                name, sub_block, partners),
             "declare the kernel __mix__(1, 2)");
        return 0;
    }
    const uint64_t own = locate(tensor, is_vector ? Store::kL1 : Store::kUb, bytes, kRowBytes);
    if (own == 0) return 0;
    const int index =
        is_vector ? core().index / launch.type.vector_cores : core().index * partners + sub_block;
    const Core* partner = *std::find_if(launch.cores.begin(), launch.cores.end(), [&](Core* other) {
        return other->is_vector() != is_vector && other->index == index;
    });
    return own - core().local_base + partner->local_base;
}

uint64_t CubeCall::locate_hidden(Store store, uint64_t offset, uint64_t bytes, const char* fix) {
    const uint64_t address = core().base_of(store) + offset;
    if (offset + bytes <= capacity_of(store)) return address;
    fail(rule::kLocalBounds,
         format("%s uses %s, but there are only %u", name,
                core().describe_local(address, bytes).c_str(), capacity_of(store)),
         fix);
    return 0;
}

uint64_t CubeCall::locate_scales(const AscendC::TBuffAddr& operand, uint64_t bytes) {
    return locate_hidden(store_of(operand) == Store::kL0A ? Store::kL0AScales : Store::kL0BScales,
                         operand.bufferAddr / kScaleAddressRatio, bytes,
                         "correct the steps or the dstStride of LoadData2DMxParams");
}

uint64_t CubeCall::locate_indices(const AscendC::TBuffAddr& operand, uint64_t bytes) {
    return locate_hidden(Store::kL0BIndices, operand.bufferAddr / kIndexAddressRatio, bytes,
                         "correct the operand's offset");
}

void CubeCall::carry(Operation& operation, const Runs& target, const Runs& source) {
    const bool contiguous = target.pitch == target.bytes && source.pitch == source.bytes;
    const Runs to = contiguous ? target.joined() : target;
    const Runs from = contiguous ? source.joined() : source;
    for (uint64_t index = 0; index < to.count; ++index) {
        const Holes holes = read_padded(operation, from.start(index), from.bytes);
        operation.write(to.start(index), to.bytes);
        leave_unwritten(to.start(index), holes);
        std::memcpy(pointer_to(to.start(index)), pointer_to(from.start(index)), to.bytes);
    }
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
