#include "ascendc/reg_memory.h"

#include "ascendc/numbers.h"
#include "ascendc/reg.h"
#include "ascendc/vector_function.h"

namespace shmemtest::model {
namespace {

using AscendC::Reg::MaskDist;
using AscendC::Reg::UnalignReg;

constexpr uint32_t kBlocks = kRegisterBytes / kBlockBytes;

// The kinds in the values of LoadDist and StoreDist.
enum class Load { kWhole, kBroadcast, kTwice, kUnpack, kUnpack4, kToBlocks, kApart, kEveryOther };
enum class Storing { kWhole, kFirst, kPack, kPack4, kWoven };

Data part_of(const Data& data, uint32_t at, uint32_t bytes) {
    Data part;
    part.append(data, at, bytes);
    return part;
}

// Gathers the lanes that a masked store writes.
class PickedLanes {
public:
    explicit PickedLanes(RegisterCall& call) : call_(call) {}

    // A lane whose bit is unwritten may be stored or not, so it is stored as unwritten too.
    bool takes(const Pick& pick) {
        call_.use(pick.mark);
        return pick.is_on || call_.marks.is_garbage(pick.mark);
    }
    void add(const Pick& pick, uint64_t offset, const Data& from, uint32_t at, uint32_t bytes) {
        if (!takes(pick)) return;
        if (runs_.empty() || runs_.back().offset + runs_.back().bytes != offset)
            runs_.push_back({static_cast<uint32_t>(data_.size()), offset, 0});
        runs_.back().bytes += bytes;
        data_.append(from, at, bytes);
        if (call_.marks.is_garbage(pick.mark)) {
            call_.use(call_.marks.of(from, at, bytes));
            data_.mark(data_.size() - bytes, bytes, pick.mark);
        }
    }
    void store(uint64_t start, uint32_t alignment, Vector source) {
        call_.store(start, alignment, data_, runs_, source);
    }

private:
    RegisterCall& call_;
    Data data_;
    std::vector<Placed> runs_;
};

void store_whole(RegisterCall& call, uint32_t offset, uint32_t alignment, const Data& data,
                 Vector source) {
    if (data.size() > 0)
        call.store(offset, alignment, data, {{0, offset, static_cast<uint32_t>(data.size())}},
                   source);
}

bool has_its_registers(Call& call, bool needs_two, Vector second) {
    if (needs_two == (second.registers != nullptr)) return true;
    call.fail(rule::kBadArgument, format("the dist of %s does not fit its registers", call.name),
              "give two registers to DIST_DINTLV and DIST_INTLV, and one to the others");
    return false;
}

// A block moves if the mask picks any of its elements.
std::vector<Pick> picked_blocks(RegisterCall& call, Vector mask) {
    std::vector<Pick> blocks(kBlocks);
    const std::vector<Pick> bytes = call.picks(mask, kRegisterBytes);
    for (uint32_t at = 0; at < kRegisterBytes; ++at) {
        Pick& block = blocks[at / kBlockBytes];
        if (bytes[at].is_on && !block.is_on) block = bytes[at];
    }
    return blocks;
}

void store_unaligned(RegisterCall& call, uint32_t offset, const Data& data, Vector source,
                     UnalignReg& rest) {
    if (depth_in_queued_function() > 0) return;
    if (rest.end != rest.start && rest.end != offset) {
        call.fail(rule::kBadArgument,
                  format("%s starts at UB+%#x, while its UnalignReg holds bytes that end at UB+%#x",
                         call.name, offset, rest.end),
                  "call StoreUnAlignPost before storing somewhere else");
    }
    Data all = rest.end == offset && rest.start != offset
                   ? part_of(call.take(rest), 0, rest.end - rest.start)
                   : Data();
    const uint32_t start = offset - all.size();
    all.append(data);
    rest.end = offset + data.size();
    rest.start = std::max<uint32_t>(start, rest.end / kBlockBytes * kBlockBytes);
    store_whole(call, start, 1, part_of(all, 0, rest.start - start), source);
    Data held(kRegisterBytes);
    held.copy(0, all, rest.start - start, rest.end - rest.start);
    call.give(rest, held);
}

}  // namespace

void reg_load(AscendC::Reg::LoadDist how, Vector to, Vector second, uint32_t offset) {
    RegisterCall call("Reg::LoadAlign");
    const auto kind = Load(static_cast<int>(how) >> 8);
    const uint32_t width = static_cast<int>(how) & 255;
    if (!has_its_registers(call, kind == Load::kApart, second)) return;
    if (kind == Load::kWhole || to.count > 1)
        return call.give(to, call.load(offset, to.count * kRegisterBytes, kBlockBytes));
    if (kind >= Load::kApart) {
        const Data both = call.load(offset, 2 * kRegisterBytes, kBlockBytes).woven(width, true);
        call.give(to, both);
        if (second.registers) call.give(second, part_of(both, kRegisterBytes, kRegisterBytes));
        return;
    }
    // How much of the register each element of the source makes.
    const uint32_t pitches[] = {width,     kRegisterBytes, 2 * width,
                                2 * width, 4 * width,      kBlockBytes};
    const uint32_t pitch = pitches[static_cast<int>(kind)];
    const uint32_t bytes = kRegisterBytes / pitch * width;
    const Data source = call.load(offset, bytes, std::min<uint32_t>(bytes, kBlockBytes));
    const bool pads = kind == Load::kUnpack || kind == Load::kUnpack4;
    Data result(kRegisterBytes);
    for (uint32_t at = 0; at < kRegisterBytes; at += pads ? pitch : width)
        result.copy(at, source, at / pitch * width, width);
    call.give(to, result);
}

void reg_store(AscendC::Reg::StoreDist how, uint32_t width, uint32_t offset, Vector from,
               Vector second, Vector mask) {
    RegisterCall call("Reg::StoreAlign");
    const auto kind = Storing(static_cast<int>(how) >> 8);
    if (how != AscendC::Reg::StoreDist::DIST_NORM) width = static_cast<int>(how) & 255;
    if (!has_its_registers(call, kind == Storing::kWoven, second)) return;
    Data data = call.take(from);
    if (kind == Storing::kFirst)
        return store_whole(call, offset, width, part_of(data, 0, width), from);
    if (kind == Storing::kWoven) {
        data.append(call.take(second));
        return store_whole(call, offset, kBlockBytes, data.woven(width, false), from);
    }
    if (from.count > 1) width = size_of(from.element);
    const uint32_t kept = width / (kind == Storing::kPack ? 2 : kind == Storing::kPack4 ? 4 : 1);
    const std::vector<Pick> picks = call.picks(mask, data.size() / width);
    PickedLanes lanes(call);
    for (uint32_t lane = 0; lane < picks.size(); ++lane)
        lanes.add(picks[lane], offset + lane * kept, data, lane * width, kept);
    lanes.store(offset, kBlockBytes, from);
}

void reg_move_blocks(bool stores, Vector vector, uint32_t offset, uint32_t stride, Vector mask) {
    RegisterCall call(stores ? "Reg::StoreAlign" : "Reg::LoadAlign");
    const auto place = [&](uint32_t at) {
        return offset + at / kBlockBytes * stride * kBlockBytes + at % kBlockBytes;
    };
    if (stores) {
        const uint32_t width = size_of(vector.element);
        const Data data = call.take(vector);
        const std::vector<Pick> picks = call.picks(mask, kRegisterBytes / width);
        PickedLanes lanes(call);
        for (uint32_t at = 0; at < kRegisterBytes; at += width)
            lanes.add(picks[at / width], place(at), data, at, width);
        return lanes.store(offset, kBlockBytes, vector);
    }
    Data data;
    for (const Pick& block : picked_blocks(call, mask)) {
        call.decide(block.mark, "its mask");
        data.append(block.is_on ? call.load(place(data.size()), kBlockBytes, kBlockBytes)
                                : Data(kBlockBytes));
    }
    call.give(vector, data);
}

void reg_move_mask(bool stores, MaskDist how, Vector mask, uint32_t offset) {
    RegisterCall call(stores ? "Reg::StoreAlign" : "Reg::LoadAlign");
    if (stores) {
        const Data bits = call.marks.as_bits(call.take(mask), how == MaskDist::DIST_NORM ? 1 : 2);
        return store_whole(call, offset, bits.size(), bits, mask);
    }
    const uint32_t bytes = how == MaskDist::DIST_NORM ? 32 : how == MaskDist::DIST_DS ? 64 : 16;
    const Data flags = call.load(offset, bytes, std::min<uint32_t>(bytes, kBlockBytes)).as_flags();
    Data result(kRegisterBytes);
    for (uint32_t at = 0; at < kRegisterBytes; ++at)
        result.copy(at, flags, at * flags.size() / kRegisterBytes, 1);
    call.give(mask, result);
}

void reg_move_by_index(bool stores, Vector vector, uint32_t base, Vector indices, uint32_t unit,
                       uint32_t width, Vector mask) {
    RegisterCall call(stores                 ? "Reg::Scatter"
                      : width == kBlockBytes ? "Reg::GatherB"
                                             : "Reg::Gather");
    Data data = stores ? call.take(vector) : Data(vector.count * kRegisterBytes);
    const Data places = call.take(indices);
    const uint32_t index_width = size_of(indices.element);
    const uint32_t count = std::min(data.size() / std::max(width, size_of(vector.element)),
                                    places.size() / index_width);
    const uint32_t pitch = data.size() / count;
    const std::vector<Pick> picks =
        width == kBlockBytes ? picked_blocks(call, mask) : call.picks(mask, count);
    PickedLanes lanes(call);
    for (uint32_t lane = 0; lane < count; ++lane) {
        call.decide(picks[lane].mark, "its mask");
        if (!picks[lane].is_on) continue;
        const Mark mark = call.marks.of(places, lane * index_width, index_width);
        call.decide(mark, "an index");
        if (call.marks.is_garbage(mark)) continue;
        const long double index = read_number(indices.element, &places[lane * index_width]);
        const uint64_t offset =
            base +
            static_cast<uint64_t>(index < 0 || index > UINT32_MAX ? UINT32_MAX : index) * unit;
        stores ? lanes.add(picks[lane], offset, data, lane * pitch, width)
               : data.copy(lane * pitch, call.load(offset, width, width), 0, width);
    }
    stores ? lanes.store(base, width, vector) : call.give(vector, data);
}

void reg_load_unaligned(Vector to, uint32_t offset, const UnalignReg* rest) {
    RegisterCall call("Reg::LoadUnAlign");
    if (rest && !rest->is_prepared && offset % kBlockBytes != 0) {
        call.fail(rule::kBadArgument,
                  "Reg::LoadUnAlign takes its first bytes from an UnalignReg that holds nothing",
                  "call LoadUnAlignPre first");
    }
    call.give(to, call.load(offset, to.count * kRegisterBytes, 1));
}

void reg_store_unaligned(uint32_t offset, Vector from, uint32_t bytes, UnalignReg* rest) {
    RegisterCall call("Reg::StoreUnAlign");
    const Data data = call.take(from);
    if (bytes > data.size()) {
        return call.fail(
            rule::kBadArgument,
            format("%s stores %u bytes of a register that has %zu", call.name, bytes, data.size()),
            "store a register at a time");
    }
    rest ? store_unaligned(call, offset, part_of(data, 0, bytes), from, *rest)
         : store_whole(call, offset, 1, part_of(data, 0, bytes), from);
}

void reg_store_unaligned_mask(uint32_t offset, Vector mask, uint32_t width, UnalignReg& rest) {
    RegisterCall call("Reg::StoreUnAlign");
    store_unaligned(call, offset, call.marks.as_bits(call.take(mask), width), mask, rest);
}

void reg_store_squeezed(uint32_t base, Vector from, UnalignReg& rest) {
    const uint32_t bytes = last_squeezed_bytes();
    reg_store_unaligned(base + squeezed_bytes() - bytes, from, bytes, &rest);
}

void reg_store_rest(UnalignReg& rest) {
    RegisterCall call("Reg::StoreUnAlignPost");
    if (rest.start != rest.end)
        store_whole(call, rest.start, 1, part_of(call.take(rest), 0, rest.end - rest.start), rest);
    rest.start = rest.end;
}

}  // namespace shmemtest::model
