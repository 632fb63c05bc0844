// Brcb, the gathers, Scatter, interleaving and index vectors. A cube core skips them all.
#include "ascendc/rearrange.h"

#include "ascendc/masked.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;
using E = Element;

constexpr uint32_t kBlocksPerRepeat = kRepeatBytes / kBlockBytes;
constexpr uint32_t kOffsetBytes = sizeof(uint32_t);

// What only moves elements takes those of 16 and 32 bits, and on a 950 the rest.
void require_movable(Call& call, Element element) {
    require_type(call, element, chip().is_950() || size_of(element) == 2 || size_of(element) == 4);
}

uint64_t offset_at(TensorCall& call, const Data& offsets, uint32_t index, uint64_t base,
                   uint32_t unit) {
    const uint32_t at = index * kOffsetBytes;
    const Mark mark = call.marks.of(offsets, at, kOffsetBytes);
    call.marks.require_defined(call, mark, "an offset");
    if (call.marks.is_garbage(mark)) return 0;
    const uint64_t offset = base + read_number(E::kUint32, &offsets[at]);
    if (offset % unit != 0) {
        call.fail(rule::kMisaligned,
                  format("%s moves %u bytes at byte %lu", call.name, unit, offset),
                  format("its offsets count bytes: multiply each index by %u", unit));
    }
    return offset;
}

bool pattern_has(uint8_t pattern, uint64_t index) {
    return pattern == 7 || (pattern < 3 ? index % 2 == pattern - 1u : index % 4 == pattern - 3u);
}

}  // namespace

void vector_broadcast_to_blocks(Element element, const Strided& to, const TBuffAddr& from,
                                uint32_t repeats) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call("Brcb");
    require_movable(call, element);
    const uint32_t width = size_of(element);
    const Selection all = Selection::first(uint64_t{repeats} * kRepeatBytes / width, width);
    for (uint64_t repeat = 0; call && repeat < repeats; ++repeat) {
        const Data values =
            call.read(from, repeat * kBlocksPerRepeat * width, kBlocksPerRepeat * width);
        Data blocks(kRepeatBytes);
        for (uint64_t at = 0; at < kRepeatBytes; at += width)
            blocks.copy(at, values, at / kBlockBytes * width, width);
        call.write(to, width, all, repeat, blocks);
    }
}

void vector_by_offsets(bool scatters, Element element, Extent extent, const Strided& in_order,
                       const TBuffAddr& scattered, const TBuffAddr& offsets, uint32_t base) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call(scatters ? "Scatter" : "Gather");
    scatters ? void(require_950(call)) : require_movable(call, element);
    const uint32_t width = size_of(element);
    if (extent.mask && !require_type(call, element, width > 1)) return;
    const Selection picked = Selection::of(call, extent, width);
    const Strided offset_rows{&offsets, 1, kBlocksPerRepeat * kOffsetBytes / width};
    for (uint64_t repeat = 0; call && repeat < picked.repeats; ++repeat) {
        const Data places = call.read(offset_rows, kOffsetBytes, picked, repeat);
        Data elements = scatters ? call.read(in_order, width, picked, repeat) : Data(kRepeatBytes);
        for (uint32_t lane = 0; call && lane < picked.lanes; ++lane) {
            if (!picked.has(repeat, lane)) continue;
            const uint64_t offset = offset_at(call, places, lane, base, width);
            if (scatters) {
                Data one;
                one.append(elements, lane * width, width);
                call.write(scattered, offset, one);
            } else {
                elements.copy(lane * width, call.read(scattered, offset, width), 0, width);
            }
        }
        if (!scatters) call.write(in_order, width, picked, repeat, elements);
    }
}

void vector_gather_blocks(Element element, Strided to, const TBuffAddr& from,
                          const TBuffAddr& offsets, uint32_t repeats) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call("Gatherb");
    require_movable(call, element);
    to.block_stride = std::max(to.block_stride, 1u);
    const Selection all = Selection::first(repeats * kBlocksPerRepeat, kBlockBytes);
    for (uint64_t repeat = 0; call && repeat < repeats; ++repeat) {
        const Data places = call.read(offsets, repeat * kBlockBytes, kBlockBytes);
        Data blocks;
        for (uint32_t block = 0; block < kBlocksPerRepeat; ++block)
            blocks.append(
                call.read(from, offset_at(call, places, block, 0, kBlockBytes), kBlockBytes));
        call.write(to, kBlockBytes, all, repeat, blocks);
    }
}

// Only the elements that are kept count as read. The scalar unit waits for their number.
uint64_t vector_gather_by_bits(Element element, const TBuffAddr& to, const TBuffAddr& from,
                               const TBuffAddr* bits, uint8_t pattern, bool is_counter,
                               uint32_t count, const AscendC::GatherMaskParams& params) {
    if (!current_core->is_vector()) return 0;
    current_core->await_pipe(kVector);
    TensorCall call("GatherMask");
    const uint32_t width = size_of(element);
    require_type(call, element, width == 2 || width == 4 || (width == 1 && chip().is_950()));
    if (bits == nullptr && (pattern < 1 || pattern > 7)) {
        call.fail(rule::kBadArgument, format("GatherMask has no pattern %d", pattern),
                  "use 1 to 7, or a tensor of bits");
        return 0;
    }
    reset_mask();
    const uint64_t per_repeat = is_counter ? count : kRepeatBytes / width;
    Data kept;
    for (uint64_t repeat = 0; call && repeat < params.repeatTimes; ++repeat) {
        const Data choices = bits ? call.read(*bits, repeat * params.src1RepeatStride * kBlockBytes,
                                              (per_repeat + 7) / 8)
                                  : Data();
        call.marks.require_defined(call, call.marks.of(choices, 0, choices.size()), "its pattern");
        for (uint64_t index = 0; call && index < per_repeat; ++index) {
            if (!(bits ? choices[index / 8] >> index % 8 & 1 : pattern_has(pattern, index)))
                continue;
            const uint64_t block = repeat * params.src0RepeatStride +
                                   index * width / kBlockBytes * params.src0BlockStride;
            kept.append(call.read(from, block * kBlockBytes + index * width % kBlockBytes, width));
            // Strides of 0 could otherwise keep elements without end.
            if (kept.size() > chip().ub_bytes) call.write(to, 0, kept);
        }
    }
    call.write(to, 0, kept);
    return kept.size() / width;
}

void vector_weave(bool apart, Element element, const TBuffAddr& to_low, const TBuffAddr& to_high,
                  const TBuffAddr& left, const TBuffAddr* right, uint32_t count) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call(apart ? "DeInterleave" : "Interleave");
    require_950(call);
    if (count % 2 != 0) {
        return call.fail(rule::kBadArgument, format("%s has an odd count, %u", call.name, count),
                         "round the count up to an even number");
    }
    const uint64_t width = size_of(element);
    Data both = call.read(left, 0, count * width);
    if (right) both.append(call.read(*right, 0, count * width));
    if (!call) return;
    both = both.woven(width, apart);
    for (const bool is_high : {false, true}) {
        Data half;
        half.append(both, is_high * both.size() / 2, both.size() / 2);
        call.write(is_high ? to_high : to_low, 0, half);
    }
}

void vector_multiply_wide(Element element, const TBuffAddr& to_low, const TBuffAddr& to_high,
                          const TBuffAddr& left, const TBuffAddr& right, uint32_t count) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call("Mull");
    if (!require_950(call) || !check_step(call, {call.name, Formula::kMulHigh, element})) return;
    const uint64_t width = size_of(element);
    const Data first = call.read(left, 0, count * width),
               second = call.read(right, 0, count * width);
    if (!call || count == 0) return;
    Data product(first.size());
    for (uint64_t at = 0; at < product.size(); at += width)
        product.mark(
            at, width,
            call.marks.join(call.marks.of(first, at, width), call.marks.of(second, at, width)));
    for (const Formula formula : {Formula::kMul, Formula::kMulHigh}) {
        evaluate({call.name, formula, element}, &product[0], &first[0], &second[0], count);
        call.write(formula == Formula::kMul ? to_low : to_high, 0, product);
    }
}

void count_up(Element element, Extent extent, const Strided& to, const void* first) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call("CreateVecIndex");
    const uint32_t width = size_of(element);
    require_type(call, element,
                 is_one_of(element, {E::kHalf, E::kFloat, E::kInt16, E::kInt32}) ||
                     (chip().is_950() && is_one_of(element, {E::kInt8, E::kInt64})));
    const Selection picked = Selection::of(call, extent, width);
    for (uint64_t repeat = 0; call && repeat < picked.repeats; ++repeat) {
        Data indices(kRepeatBytes);
        for (uint32_t lane = 0; lane < picked.lanes; ++lane) {
            round_number(element, &indices[lane * width],
                         read_number(element, first) + repeat * picked.lanes + lane, {}, false);
        }
        call.write(to, width, picked, repeat, indices);
    }
}

}  // namespace shmemtest::model
