// What the vector unit computes between registers. None of it touches memory, so none is an event.
#include <cstring>

#include "ascendc/folds.h"
#include "ascendc/masked.h"
#include "ascendc/numbers.h"
#include "ascendc/reg.h"
#include "ascendc/vector_function.h"

namespace shmemtest::model {
namespace {

using AscendC::ReduceType;
using AscendC::Reg::MaskPattern;
using E = Element;

// Where the elements of one type lie in a register, when a wider type decides the lanes.
struct Lanes {
    uint32_t at(uint32_t lane) const { return lane * pitch + part * width % pitch; }
    Data packed(const Data& data, uint32_t count) const {
        if (pitch == width) return data;
        Data dense(count * width);
        for (uint32_t lane = 0; lane < count; ++lane)
            dense.copy(lane * width, data, at(lane), width);
        return dense;
    }

    uint32_t width;
    uint32_t pitch;
    uint32_t part;
};

// A 910B has no registers, which its first load or store reports.
bool has_type(Call& call, Element element, bool has_it) {
    return chip().is_950() ? require_type(call, element, has_it) : has_it;
}

Mark joint_mark(Marks& marks, const Data& first, const Data& second, uint32_t at, uint32_t width) {
    return marks.join(marks.of(first, at, width), marks.of(second, at, width));
}

}  // namespace

void reg_make_mask(Vector to, MaskPattern pattern, uint32_t lanes) {
    const int value = static_cast<int>(pattern);
    const uint32_t count = pattern == MaskPattern::H   ? lanes / 2
                           : pattern == MaskPattern::Q ? lanes / 4
                           : value < 0                 ? lanes
                                                       : value;
    const uint32_t step = pattern <= MaskPattern::M3 ? -value : 1;
    Data flags(kRegisterBytes);
    for (uint32_t lane = 0; lane < std::min(count, lanes); lane += step)
        flags[lane * kRegisterBytes / lanes] = 1;
    RegisterCall("Reg::CreateMask").give(to, flags);
}

void reg_mask_from_bits(Vector to, uint32_t width, Vector from, uint32_t block) {
    RegisterCall call(from.registers ? "Reg::MaskGenWithRegTensor" : "Reg::MoveMask");
    const uint32_t bytes = kRegisterBytes / 8 / width;
    if ((width != 2 && width != 4) || block >= kRegisterBytes / bytes) {
        return call.fail(
            rule::kBadArgument,
            format("%s has no part %u for %u-byte elements", call.name, block, width),
            "use elements of 2 bytes with an offset up to 15, or of 4 bytes with one up to 31");
    }
    Data bits(bytes), result(kRegisterBytes);
    from.registers ? bits.copy(0, call.take(from), block * bytes, bytes)
                   : void(std::memcpy(&bits[0], mask_register().words, bytes));
    const Data flags = bits.as_flags();
    for (uint32_t at = 0; at < kRegisterBytes; ++at) result.copy(at, flags, at / width, 1);
    call.give(to, result);
}

void reg_evaluate(const Step& step, Vector to, Vector left, Vector right, Vector mask,
                  AscendC::Reg::RegLayout layout) {
    RegisterCall call(step.name);
    Marks& marks = call.marks;
    // Registers have no type of their own, so those of any type take the calls on bits.
    const bool is_on_bits = step.formula >= Formula::kAnd && step.formula <= Formula::kNot;
    if (chip().is_950() && !is_on_bits && !check_step(call, step)) return;
    const auto [width, source_width, group] = widths_of(step);
    const uint32_t bytes = to.count * kRegisterBytes,
                   source_bytes = left.registers ? left.count * kRegisterBytes : bytes;
    const uint32_t count = std::min(bytes / width, source_bytes / source_width);
    const uint32_t part = std::max(static_cast<int>(layout), 0);
    const Lanes target{width, bytes / count, part},
        source{source_width, source_bytes / count, part};

    const bool merges = step.traits & Step::kMerges;
    const Data first = left.registers ? source.packed(call.take(left), count) : Data(1);
    const Data second = right.registers ? source.packed(call.take(right), count) : Data(1);
    Data computed = accumulates(step.formula) ? call.take(to) : Data(count * width);
    Data result = merges ? call.take(to) : Data(bytes);
    evaluate(step, &computed[0], &first[0], right.registers ? &second[0] : nullptr, count);
    const std::vector<Pick> picks = call.picks(mask, count);
    for (uint32_t lane = 0; lane < count; ++lane) {
        const uint32_t at = target.at(lane);
        Mark mark = picks[lane].mark;
        if (picks[lane].is_on) {
            result.copy(at, computed, lane * width, width);
            mark = marks.join(mark,
                              joint_mark(marks, first, second, lane * source_width, source_width));
        }
        if (mark != 0) result.mark(at, width, marks.join(mark, marks.of(result, at, width)));
    }
    call.give(to, result);
}

void reg_compare(AscendC::CMPMODE mode, Vector to, Vector left, Vector right, const void* scalar,
                 Vector mask) {
    RegisterCall call("Reg::Compare");
    const Element element = left.element;
    has_type(call, element, !is_small(element));
    const Data first = call.take(left), second = scalar ? Data() : call.take(right);
    const uint32_t width = size_of(element), count = first.size() / width;
    const std::vector<Pick> picks = call.picks(mask, count);
    Data flags(kRegisterBytes);
    for (uint32_t lane = 0, at = 0; lane < count; ++lane, at += width) {
        const auto [is_on, mark] = picks[lane];
        const uint32_t bit = lane * kRegisterBytes / count;
        flags[bit] = is_on && holds(mode, read_number(element, &first[at]),
                                    read_number(element, scalar ? scalar : &second[at]));
        flags.mark(
            bit, 1,
            call.marks.join(mark, is_on ? joint_mark(call.marks, first, second, at, width) : 0));
    }
    call.give(to, flags);
}

// A subtraction adds the complement, so its carry says that nothing was borrowed.
void reg_carry(bool subtracts, Vector carry, Vector to, Vector left, Vector right, Vector carry_in,
               Vector mask) {
    RegisterCall call(subtracts ? "Reg::SubC" : "Reg::AddC");
    if (!has_type(call, to.element, is_one_of(to.element, {E::kInt32, E::kUint32}))) return;
    constexpr uint32_t kWidth = sizeof(uint32_t), kCount = kRegisterBytes / kWidth;
    const Data first = call.take(left), second = call.take(right);
    const std::vector<Pick> picks = call.picks(mask, kCount),
                            carried = call.picks(carry_in, kCount);
    Data sums(kRegisterBytes), flags(kRegisterBytes);
    for (uint32_t lane = 0, at = 0; lane < kCount; ++lane, at += kWidth) {
        Mark mark = picks[lane].mark;
        if (picks[lane].is_on) {
            const uint32_t a = read_number(E::kUint32, &first[at]),
                           b = read_number(E::kUint32, &second[at]);
            const uint64_t sum = uint64_t{a} + (subtracts ? ~b : b) +
                                 (carry_in.registers ? carried[lane].is_on : subtracts);
            std::memcpy(&sums[at], &sum, kWidth);
            flags[at] = sum >> 32;
            mark = call.marks.join(call.marks.join(mark, carried[lane].mark),
                                   joint_mark(call.marks, first, second, at, kWidth));
        }
        sums.mark(at, kWidth, mark);
        flags.mark(at, 1, mark);
    }
    call.give(to, sums);
    call.give(carry, flags);
}

void reg_multiply_wide(Vector to_low, Vector to_high, Vector left, Vector right, Vector mask) {
    // Either result may be a source.
    Register high[2];
    Vector kept = to_high;
    kept.registers = high;
    reg_evaluate({"Reg::Mull", Formula::kMulHigh, left.element}, kept, left, right, mask);
    reg_evaluate({"Reg::Mull", Formula::kMul, left.element}, to_low, left, right, mask);
    reg_evaluate({"Reg::Mull", Formula::kCopy, left.element}, to_high, kept, {}, {});
}

// An extreme of the whole register is followed by its index.
void reg_reduce(const char* name, ReduceType type, uint32_t span, Vector to, Vector from,
                Vector mask) {
    RegisterCall call(name);
    const Element element = from.element;
    const uint32_t width = size_of(element), result_width = size_of(to.element);
    if (!has_type(call, element, width > 1 && element != E::kBfloat16)) return;
    const Data source = call.take(from);
    const uint32_t count = source.size() / width, length = span ? span / width : count;
    const std::vector<Pick> picks = call.picks(mask, count);
    TermRow row(count);
    for (uint32_t lane = 0; lane < count; ++lane) {
        if (picks[lane].is_on) row[lane] = {read_number(element, &source[lane * width]), lane};
    }
    const bool has_index = span == 0 && type != ReduceType::SUM;
    Data result(to.count * kRegisterBytes);
    for (uint32_t begin = 0, at = 0; begin < count; begin += length, at += result_width) {
        const Term term = fold(type, to.element, row, begin, length).value_or(neutral_term(type));
        write_number(to.element, &result[at], term.value);
        if (has_index) std::memcpy(&result[result_width], &term.index, result_width);
        Mark mark = 0;
        for (uint32_t lane = begin; lane < begin + length; ++lane) {
            mark = call.marks.join(mark, picks[lane].mark);
            if (picks[lane].is_on)
                mark = call.marks.join(mark, call.marks.of(source, lane * width, width));
        }
        result.mark(at, result_width << has_index, mark);
    }
    call.give(to, result);
}

void reg_histogram(bool of_high_values, bool is_cumulative, Vector to, Vector from, Vector mask) {
    RegisterCall call("Reg::Histograms");
    const Data values = call.take(from);
    const std::vector<Pick> picks = call.picks(mask, kRegisterBytes);
    uint16_t counts[256] = {};
    Mark mark = 0;
    for (uint32_t lane = 0; lane < kRegisterBytes; ++lane) {
        counts[values[lane]] += picks[lane].is_on;
        mark = call.marks.join(call.marks.join(mark, picks[lane].mark),
                               picks[lane].is_on ? values.mark_at(lane) : 0);
    }
    for (int value = 1; is_cumulative && value < 256; ++value) counts[value] += counts[value - 1];
    Data bins = call.take(to);
    combine(Arithmetic::kAdd, E::kUint16, &bins[0], &bins[0], &counts[of_high_values * 128], 128);
    for (uint32_t at = 0; at < kRegisterBytes; at += 2)
        bins.mark(at, 2, call.marks.join(mark, call.marks.of(bins, at, 2)));
    call.give(to, bins);
}

void reg_count_up(Vector to, const void* first, bool is_reversed) {
    RegisterCall call("Reg::Arange");
    has_type(call, to.element, !is_small(to.element) && to.element != E::kBfloat16);
    Data result(to.count * kRegisterBytes);
    const uint32_t width = size_of(to.element), count = result.size() / width;
    for (uint32_t lane = 0; lane < count; ++lane) {
        round_number(to.element, &result[lane * width],
                     read_number(to.element, first) + (is_reversed ? count - 1 - lane : lane), {},
                     false);
    }
    call.give(to, result);
}

}  // namespace shmemtest::model
