#include "ascendc/partial_reduce.h"

#include <cmath>
#include <cstring>

#include "ascendc/masked.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;
using AscendC::TBuffAddr;

struct Entry {
    long double value;
    uint64_t index;
};
using Entries = std::vector<std::optional<Entry>>;

// Folds neighbours in pairs, rounding each sum, as the unit does. Of equals, the first wins.
std::optional<Entry> fold(ReduceType type, Element element, const Entries& entries, size_t begin,
                          size_t length) {
    if (begin >= entries.size()) return std::nullopt;
    if (length == 1) return entries[begin];
    const auto left = fold(type, element, entries, begin, length / 2);
    const auto right = fold(type, element, entries, begin + length / 2, length / 2);
    if (!left || !right) return left ? left : right;
    if (type == ReduceType::SUM) {
        uint64_t rounded;
        write_number(element, &rounded, left->value + right->value);
        return Entry{read_number(element, &rounded), 0};
    }
    const bool better =
        type == ReduceType::MAX ? right->value > left->value : right->value < left->value;
    return better || (std::isnan(right->value) && !std::isnan(left->value)) ? right : left;
}

std::optional<Entry> fold_all(ReduceType type, Element element, const Entries& entries) {
    size_t length = 1;
    while (length < entries.size()) length *= 2;
    return fold(type, element, entries, 0, length);
}

void append_repeat(Entries& entries, MaskedInstruction& unit, const Strided& source,
                   Element element, const Selection& picked, uint64_t repeat) {
    const uint32_t width = size_of(element);
    const auto bytes = unit.read(source, width, picked, repeat);
    for (uint32_t lane = 0; lane < picked.lanes; ++lane) {
        const Entry entry{read_number(element, &bytes[lane * width]), entries.size()};
        entries.push_back(picked.has(repeat, lane) ? std::optional(entry) : std::nullopt);
    }
}

std::vector<uint8_t> encode(Element element, const Entry& entry, ReduceOrder order) {
    const uint32_t width = size_of(element);
    if (order == ReduceOrder::ORDER_ONLY_INDEX) {
        const auto* first = reinterpret_cast<const uint8_t*>(&entry.index);
        return {first, first + sizeof(uint32_t)};
    }
    const bool index_first = order == ReduceOrder::ORDER_INDEX_VALUE;
    std::vector<uint8_t> bytes(2 * width);
    write_number(element, &bytes[index_first ? width : 0], entry.value);
    std::memcpy(&bytes[index_first ? 0 : width], &entry.index, width);
    bytes.resize(order == ReduceOrder::ORDER_ONLY_VALUE ? width : 2 * width);
    return bytes;
}

// Returns false for a type that the model cannot even try.
bool check_type(Call& call, Element element, bool takes_integers) {
    const bool has_it = is_one_of(element, {Element::kHalf, Element::kFloat}) ||
                        (takes_integers && chip().is_950() && size_of(element) > 1 &&
                         element != Element::kBfloat16);
    require_type(call, element, has_it);
    return has_it;
}

}  // namespace

void reduce_each(const Reduction& reduction, Span span, const TBuffAddr& to, uint32_t stride,
                 ReduceOrder order) {
    if (!current_core->is_vector()) return;
    const auto& [name, type, element, source, mask, repeats] = reduction;
    MaskedInstruction unit(name);
    if (!check_type(unit.call, element, span == Span::kRepeat)) return;
    if (span != Span::kRepeat || type == ReduceType::SUM) order = ReduceOrder::ORDER_ONLY_VALUE;
    const uint32_t width = size_of(element);
    const Selection picked = Selection::by_mask(unit.call, mask, repeats & 255, width);
    const uint32_t length = span == Span::kPair    ? 2
                            : span == Span::kBlock ? kBlockBytes / width
                                                   : picked.lanes;
    const uint32_t results = picked.lanes / length;
    // For a block of which nothing is picked, a 950 writes this, and a 910B nothing.
    const Entry neutral{type == ReduceType::SUM   ? 0
                        : type == ReduceType::MAX ? -INFINITY
                                                  : INFINITY,
                        0};
    for (uint64_t repeat = 0; unit && repeat < picked.repeats; ++repeat) {
        Entries entries;
        append_repeat(entries, unit, source, element, picked, repeat);
        for (uint32_t index = 0; index < results; ++index) {
            const auto folded = fold(type, element, entries, index * length, length);
            if (!folded && !chip().is_950()) continue;
            const auto bytes = encode(element, folded.value_or(neutral), order);
            unit.write(to, (repeat * stride * results + index) * bytes.size(), bytes.data(),
                       bytes.size(), std::min(kBlockBytes, results * bytes.size()));
        }
    }
}

void reduce_all(const Reduction& reduction, const TBuffAddr& to, const TBuffAddr& work,
                bool with_index) {
    if (!current_core->is_vector()) return;
    const auto& [name, type, element, source, mask, repeats] = reduction;
    MaskedInstruction unit(name);
    if (!check_type(unit.call, element, true)) return;
    const uint32_t width = size_of(element);
    const Selection picked = Selection::by_mask(unit.call, mask, std::max(repeats, 0), width);
    Entries entries;
    for (uint64_t repeat = 0; unit && repeat < picked.repeats; ++repeat)
        append_repeat(entries, unit, source, element, picked, repeat);
    const auto folded = fold_all(type, element, entries);
    if (!folded) return;
    // How much of the work space is used depends on the chip; its start is the least.
    const uint64_t scribble = ~uint64_t{0};
    unit.write(work, 0, &scribble, width);
    const auto bytes =
        encode(element, *folded,
               with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE);
    unit.write(to, 0, bytes.data(), bytes.size(), width);
}

void sum_rows(Element element, const TBuffAddr& to, const TBuffAddr& from, const TBuffAddr* work,
              const AscendC::SumParams& params) {
    if (!current_core->is_vector()) return;
    MaskedInstruction unit("Sum");
    if (!check_type(unit.call, element, false)) return;
    const uint32_t width = size_of(element);
    if (params.n > params.inner || (params.outter > 1 && params.inner * width % kBlockBytes)) {
        return unit.call.fail(
            rule::kBadArgument,
            format("Sum has rows of %u elements that lie %u apart", params.n, params.inner),
            "make inner the row's length rounded up to 32 bytes");
    }
    const Selection picked = Selection::first(params.n, width);
    for (uint64_t row = 0; unit && row < params.outter && params.n > 0; ++row) {
        TBuffAddr start = from;
        start.bufferAddr += row * params.inner * width;
        Entries entries;
        for (uint64_t repeat = 0; unit && repeat < picked.repeats; ++repeat)
            append_repeat(entries, unit, {&start, 1, 8}, element, picked, repeat);
        if (work && picked.repeats > 1 && unit) {
            const std::vector<uint8_t> scribble(picked.repeats * width, 0xff);
            unit.write(*work, 0, scribble.data(), scribble.size());
        }
        const auto bytes = encode(element, *fold_all(ReduceType::SUM, element, entries),
                                  ReduceOrder::ORDER_ONLY_VALUE);
        unit.write(to, row * width, bytes.data(), width, width);
    }
}

void running_sums(Element element, const TBuffAddr& to, const TBuffAddr* last_row,
                  const TBuffAddr& from, const AscendC::CumSumInfo& shape, bool along_rows) {
    if (!current_core->is_vector()) return;
    MaskedInstruction unit("CumSum");
    const uint64_t width = size_of(element), count = uint64_t{shape.outter} * shape.inner;
    if (!check_type(unit.call, element, false) || count == 0 ||
        !check_local(unit.call, from, count * width))
        return;
    reset_mask();
    std::vector<uint8_t> bytes(count * width);
    unit.read(from, 0, bytes.data(), bytes.size());
    // Halves are summed as floats.
    std::vector<float> sums(count);
    for (uint64_t index = 0; index < count; ++index) {
        const bool starts = along_rows ? index % shape.inner == 0 : index < shape.inner;
        sums[index] = starts ? 0 : sums[index - (along_rows ? 1 : shape.inner)];
        sums[index] += read_number(element, &bytes[index * width]);
        write_number(element, &bytes[index * width], sums[index]);
    }
    unit.write(to, 0, bytes.data(), bytes.size());
    if (last_row)
        unit.write(*last_row, 0, &bytes[(count - shape.inner) * width], shape.inner * width);
}

}  // namespace shmemtest::model
