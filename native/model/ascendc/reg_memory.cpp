// Loads and stores between UB and the vector registers.
#include <cstring>

#include "ascendc/reg_types.h"
#include "ascendc/unit_call.h"

namespace shmemtest::model {
namespace {

using AscendC::Reg::kRegisterBytes;

constexpr uint32_t kBlockBytes = 32;

// The kinds in the values of LoadDist and StoreDist.
enum class Load { kWhole, kBroadcast, kTwice, kUnpack, kUnpack4, kToBlocks, kApart };
enum class Storing { kWhole, kFirst, kPack, kPack4 };

// Returns 0 if there is nothing to do. A cube core skips vector work.
uint64_t locate(UnitCall& call, uint32_t offset, uint64_t bytes, uint32_t alignment) {
    if (!call.core().is_vector() || bytes == 0 ||
        !call.needs_950("vector registers", "use the calls that take tensors"))
        return 0;
    return check_local(call, raw_ub(offset), bytes, alignment);
}

void store(Operation& operation, uint64_t address, const uint8_t* from, uint64_t bytes) {
    operation.write(address, bytes);
    std::memcpy(pointer_to(address), from, bytes);
}

}  // namespace

// A load takes no mask, so the last of a loop reads past its data. What nothing wrote is poisoned.
void reg_load(AscendC::Reg::LoadDist how, void* to, void* second, uint32_t offset) {
    UnitCall call("Reg::LoadAlign");
    const auto kind = Load(static_cast<int>(how) >> 4);
    const uint32_t width = static_cast<int>(how) & 15;
    if ((kind == Load::kApart) != (second != nullptr)) {
        return call.fail(rule::kBadArgument, "a load's LoadDist does not fit its registers",
                         "give two registers to DIST_DINTLV, and one to the others");
    }
    if (kind == Load::kApart) {
        const uint64_t address = locate(call, offset, 2 * kRegisterBytes, kBlockBytes);
        if (address == 0) return;
        Operation operation(call, kVector);
        call.read_padded(operation, address, 2 * kRegisterBytes);
        return reg_weave(width, true, to, second, pointer_to(address),
                         pointer_to(address + kRegisterBytes));
    }
    // How much of the register each element of the source makes.
    const uint32_t pitches[] = {width,     kRegisterBytes, 2 * width,
                                2 * width, 4 * width,      kBlockBytes};
    const uint32_t pitch = pitches[static_cast<int>(kind)];
    const uint32_t bytes = kRegisterBytes / pitch * width;
    const uint64_t address = locate(call, offset, bytes, std::min(bytes, kBlockBytes));
    if (address == 0) return;
    Operation operation(call, kVector);
    call.read_padded(operation, address, bytes);
    const bool pads = kind == Load::kUnpack || kind == Load::kUnpack4;
    for (uint32_t at = 0; at < kRegisterBytes; ++at) {
        static_cast<uint8_t*>(to)[at] =
            pads && at % pitch >= width ? 0
                                        : *pointer_to(address + at / pitch * width + at % width);
    }
}

void reg_store(AscendC::Reg::StoreDist how, uint32_t width, uint32_t offset, const void* from,
               const MaskReg& mask) {
    UnitCall call("Reg::StoreAlign");
    const auto kind = Storing(static_cast<int>(how) >> 4);
    if (how != AscendC::Reg::StoreDist::DIST_NORM) width = static_cast<int>(how) & 15;
    const uint32_t kept = width / (kind == Storing::kPack ? 2 : kind == Storing::kPack4 ? 4 : 1);
    const auto is_picked = [&](uint32_t lane) {
        return kind == Storing::kFirst ? lane == 0 : mask.has(lane * width);
    };
    uint8_t packed[kRegisterBytes];
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < kRegisterBytes / width; ++lane) {
        std::memcpy(&packed[lane * kept], static_cast<const uint8_t*>(from) + lane * width, kept);
        if (is_picked(lane)) lanes = lane + 1;
    }
    const uint64_t address =
        locate(call, offset, lanes * kept, kind == Storing::kFirst ? width : kBlockBytes);
    if (address == 0) return;
    Operation operation(call, kVector);
    for (uint32_t begin = 0, end; begin < lanes; begin = end + 1) {
        for (end = begin; end < lanes && is_picked(end);) ++end;
        store(operation, address + begin * kept, &packed[begin * kept], (end - begin) * kept);
    }
}

void reg_store_unaligned(uint32_t offset, const void* from, uint32_t bytes,
                         AscendC::Reg::UnalignReg& rest) {
    UnitCall call("Reg::StoreUnAlign");
    if (!call.within("a length in bytes", bytes, kRegisterBytes)) return;
    std::vector<uint8_t> pending(rest.bytes, rest.bytes + std::min(rest.count, kBlockBytes));
    const uint32_t start = offset - pending.size();
    const auto* first = static_cast<const uint8_t*>(from);
    pending.insert(pending.end(), first, first + bytes);
    rest.count = from ? std::min<uint64_t>((offset + bytes) % kBlockBytes, pending.size()) : 0;
    const uint64_t stored = pending.size() - rest.count;
    std::copy(pending.begin() + stored, pending.end(), rest.bytes);
    const uint64_t address = locate(call, start, stored, 1);
    if (address == 0) return;
    Operation operation(call, kVector);
    store(operation, address, pending.data(), stored);
}

}  // namespace shmemtest::model
