#include "ascendc/dequantise.h"

#include <cstring>

#include "ascendc/masked.h"
#include "ascendc/modes.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::RoundMode;

// Each block of 16 sources gives half a block of results.
constexpr uint32_t kPerBlock = 16;

uint8_t dequantised(int16_t value, uint64_t word) {
    // The scale keeps 10 bits of its fraction, and the offset has 9 bits.
    const float scale = __builtin_bit_cast(float, static_cast<uint32_t>(word) & 0xffffe000);
    const int offset = static_cast<int64_t>(word << 18) >> 55;
    const long double scaled =
        std::clamp(round_to_integer(value * scale, RoundMode::CAST_RINT), -256.0L, 255.0L);
    uint8_t result;
    write_number(word >> 46 & 1 ? Element::kInt8 : Element::kUint8, &result, scaled + offset);
    return result;
}

}  // namespace

void vector_dequantise(const Step& step, bool by_table, bool to_high_half, Extent extent,
                       const Strided& to, const Strided& from) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    if (step.source_element == Element::kInt32 && step.element == Element::kHalf) {
        return extent.mask ? vector_by_mask(step, *extent.mask, extent.repeats, to, from)
                           : vector_by_count(step, extent.repeats, *to.tensor, from.tensor);
    }
    TensorCall call(step.name);
    if (!require_type(call, step.source_element, step.source_element == Element::kInt16) ||
        !require_type(call, step.element,
                      is_one_of(step.element, {Element::kInt8, Element::kUint8})))
        return;
    std::vector<uint64_t> words(kPerBlock, scale_register());
    const AscendC::TBuffAddr table = raw_ub(scale_register());
    if (by_table) {
        const Data read = call.read(table, 0, kPerBlock * sizeof(uint64_t));
        call.marks.require_defined(call, call.marks.of(read, 0, read.size()), "a scale");
        std::memcpy(words.data(), &read[0], read.size());
    }
    const Selection picked = Selection::of(call, extent, sizeof(int16_t));
    for (uint64_t repeat = 0; call && repeat < picked.repeats; ++repeat) {
        const Data source = call.read(from, sizeof(int16_t), picked, repeat);
        for (uint32_t lane = 0; lane < picked.lanes; ++lane) {
            if (!picked.has(repeat, lane)) continue;
            Data result(1);
            result[0] = dequantised(read_number(Element::kInt16, &source[2 * lane]),
                                    words[lane % kPerBlock]);
            result.mark(0, 1, call.marks.of(source, 2 * lane, 2));
            const uint64_t block = repeat * to.repeat_stride + lane / kPerBlock * to.block_stride;
            call.write(*to.tensor,
                       block * kBlockBytes + to_high_half * kPerBlock + lane % kPerBlock, result);
        }
    }
}

}  // namespace shmemtest::model
