// Copy, Brcb, the gathers, and the fused arithmetic. A cube core skips them all.
#include "ascendc/rearrange.h"

#include <cstring>

#include "ascendc/masked.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;
using E = Element;

constexpr uint32_t kBlocksPerRepeat = kRepeatBytes / kBlockBytes;

// What only moves elements takes those of 16 and 32 bits, and on a 950 the rest.
void require_movable(Call& call, Element element) {
    require_type(call, element, chip().is_950() || size_of(element) == 2 || size_of(element) == 4);
}

void check_fused_types(Call& call, const FusedStep& step) {
    if (step.fusion == Fusion::kCopy) return require_movable(call, step.element);
    const bool rectifies = step.fusion == Fusion::kAddRelu || step.fusion == Fusion::kSubRelu;
    const bool multiplies = step.fusion == Fusion::kAxpy || step.fusion == Fusion::kMulAddDst;
    const bool has_type =
        is_one_of(step.element, {E::kHalf, E::kFloat}) ||
        (rectifies && step.element == E::kInt16) ||
        (multiplies && chip().is_950() && is_one_of(step.element, {E::kInt64, E::kUint64}));
    require_type(call, step.element, has_type);
    require_type(call, step.source_element,
                 step.source_element == step.element ||
                     (step.source_element == E::kHalf && step.element == E::kFloat));
}

long double calculate(Fusion fusion, long double old, long double left, long double right) {
    switch (fusion) {
        case Fusion::kLeakyRelu:
            return left < 0 ? left * right : left;
        case Fusion::kAddRelu:
            return std::max(left + right, 0.0L);
        case Fusion::kSubRelu:
            return std::max(left - right, 0.0L);
        default:
            return old + left * right;
    }
}

bool pattern_has(uint8_t pattern, uint64_t index) {
    return pattern == 7 || (pattern < 3 ? index % 2 == pattern - 1u : index % 4 == pattern - 3u);
}

}  // namespace

void fuse(const FusedStep& step, const Mask* mask, uint32_t repeats, Strided to, Strided left,
          Strided right) {
    if (!current_core->is_vector()) return;
    MaskedInstruction unit(step.name);
    check_fused_types(unit.call, step);
    const uint32_t width = size_of(step.element), source_width = size_of(step.source_element);
    if (source_width > width) return;
    if (mask == nullptr) {
        to = {to.tensor, 1, kBlocksPerRepeat};
        left = {left.tensor, 1, kBlocksPerRepeat * source_width / width};
        right = {right.tensor, 1, left.repeat_stride};
    }
    const Selection picked = mask ? Selection::by_mask(unit.call, *mask, repeats, width)
                                  : Selection::first(repeats, width);
    const bool accumulates = step.fusion == Fusion::kAxpy || step.fusion == Fusion::kMulAddDst;
    for (uint64_t repeat = 0; unit && repeat < picked.repeats; ++repeat) {
        if (step.fusion == Fusion::kCopy) {
            unit.copy(to, left, width, picked, repeat);
            continue;
        }
        const auto first = unit.read(left, source_width, picked, repeat);
        const auto second = right.tensor ? unit.read(right, source_width, picked, repeat) : first;
        auto result = accumulates ? unit.read(to, width, picked, repeat) : first;
        for (uint32_t lane = 0; lane < picked.lanes; ++lane) {
            const void* other = step.scalar ? step.scalar : &second[lane * source_width];
            write_number(step.element, &result[lane * width],
                         calculate(step.fusion, read_number(step.element, &result[lane * width]),
                                   read_number(step.source_element, &first[lane * source_width]),
                                   read_number(step.source_element, other)));
        }
        unit.write(to, width, picked, repeat, result);
    }
}

void broadcast_to_blocks(Element element, const Strided& to, const TBuffAddr& from,
                         uint32_t repeats) {
    if (!current_core->is_vector()) return;
    MaskedInstruction unit("Brcb");
    require_movable(unit.call, element);
    const uint32_t width = size_of(element);
    const Selection all = Selection::first(uint64_t{repeats} * kRepeatBytes / width, width);
    for (uint64_t repeat = 0; unit && repeat < repeats; ++repeat) {
        MaskedInstruction::Repeat values = {}, blocks;
        unit.read(from, repeat * kBlocksPerRepeat * width, &values, kBlocksPerRepeat * width);
        for (uint64_t at = 0; at < kRepeatBytes; at += width)
            std::memcpy(&blocks[at], &values[at / kBlockBytes * width], width);
        unit.write(to, width, all, repeat, blocks);
    }
}

void gather(Element element, const TBuffAddr& to, const TBuffAddr& from, const TBuffAddr& offsets,
            uint32_t base, uint32_t count) {
    if (!current_core->is_vector()) return;
    MaskedInstruction unit("Gather");
    require_movable(unit.call, element);
    reset_mask();
    const uint32_t width = size_of(element);
    std::vector<uint8_t> result;
    for (uint64_t index = 0; unit && index < count; ++index) {
        uint32_t offset = 0;
        unit.read(offsets, index * sizeof offset, &offset, sizeof offset);
        if ((base + offset) % width != 0) {
            unit.call.fail(rule::kMisaligned,
                           format("Gather reads %u-byte elements at byte %u", width, base + offset),
                           "its offsets count bytes: multiply each index by the element's size");
        }
        result.resize(result.size() + width);
        unit.read(from, uint64_t{base} + offset, &result[index * width], width);
    }
    unit.write(to, 0, result.data(), result.size());
}

// Only the elements that are kept count as read.
uint64_t gather_by_bits(Element element, const TBuffAddr& to, const TBuffAddr& from,
                        const TBuffAddr* bits, uint8_t pattern, bool is_counter, uint32_t count,
                        const AscendC::GatherMaskParams& params) {
    if (!current_core->is_vector()) return 0;
    MaskedInstruction unit("GatherMask");
    const uint32_t width = size_of(element);
    require_type(unit.call, element, width == 2 || width == 4 || (width == 1 && chip().is_950()));
    if (bits == nullptr && (pattern < 1 || pattern > 7)) {
        unit.call.fail(rule::kBadArgument, format("GatherMask has no pattern %d", pattern),
                       "use 1 to 7, or a tensor of bits");
        return 0;
    }
    reset_mask();
    const uint64_t per_repeat = is_counter ? count : kRepeatBytes / width;
    std::vector<uint8_t> kept;
    for (uint64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
        uint8_t byte = 0;
        for (uint64_t index = 0; unit && index < per_repeat; ++index) {
            if (bits && index % 8 == 0)
                unit.read(*bits, repeat * params.src1RepeatStride * kBlockBytes + index / 8, &byte,
                          1);
            if (!(bits ? byte >> index % 8 & 1 : pattern_has(pattern, index))) continue;
            const uint64_t block = repeat * params.src0RepeatStride +
                                   index * width / kBlockBytes * params.src0BlockStride;
            kept.resize(kept.size() + width);
            unit.read(from, block * kBlockBytes + index * width % kBlockBytes,
                      &kept[kept.size() - width], width);
            // Strides of 0 could otherwise keep elements without end.
            if (kept.size() > chip().ub_bytes) unit.write(to, 0, kept.data(), kept.size());
        }
    }
    unit.write(to, 0, kept.data(), kept.size());
    return kept.size() / width;
}

}  // namespace shmemtest::model
