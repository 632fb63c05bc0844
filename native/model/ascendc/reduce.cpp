#include "ascendc/reduce.h"

#include <cstring>

#include "ascendc/folds.h"
#include "ascendc/masked.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;
using AscendC::TBuffAddr;

struct LastResults : CorePart {
    Term sum = {};
    Term extreme = {};
};

void keep_result(ReduceType type, const Term& result) {
    LastResults& last = current_core->part<LastResults>();
    (type == ReduceType::SUM ? last.sum : last.extreme) = result;
}

// The elements of some repeats, side by side.
class Row {
public:
    Row(TensorCall& call, Element element) : call_(call), element_(element) {}

    void append(const Strided& source, const Selection& picked, uint64_t repeat) {
        const uint32_t width = size_of(element_);
        const Data data = call_.read(source, width, picked, repeat);
        for (uint32_t lane = 0; lane < picked.lanes; ++lane) {
            const Term term{read_number(element_, &data[lane * width]), terms.size()};
            terms.push_back(picked.has(repeat, lane) ? std::optional(term) : std::nullopt);
            const Mark mark = call_.marks.of(data, lane * width, width);
            unwritten_.push_back(call_.marks.is_garbage(mark) ? mark : 0);
        }
    }
    void append_all(const Strided& source, const Selection& picked) {
        for (uint64_t repeat = 0; call_ && repeat < picked.repeats; ++repeat)
            append(source, picked, repeat);
    }
    std::optional<Term> fold_all(ReduceType type) const {
        size_t length = 1;
        while (length < terms.size()) length *= 2;
        return fold(type, element_, terms, 0, length);
    }

    // The result of reducing some of the elements. That of padding alone is padding too.
    Data encode(const Term& term, ReduceOrder order, size_t begin = 0, size_t length = SIZE_MAX) {
        const uint32_t width = size_of(element_);
        const bool has_value = order != ReduceOrder::ORDER_ONLY_INDEX,
                   has_index = order != ReduceOrder::ORDER_ONLY_VALUE;
        const uint32_t index_width = has_value ? width : sizeof(uint32_t);
        const bool index_first = order != ReduceOrder::ORDER_VALUE_INDEX && has_index;
        Data result(has_value * width + has_index * index_width);
        if (has_value) write_number(element_, &result[index_first * width], term.value);
        if (has_index) std::memcpy(&result[!index_first * width], &term.index, index_width);

        Mark padding = 0;
        bool has_written = false;
        for (size_t index = begin; index < terms.size() && index - begin < length; ++index) {
            padding = std::max(padding, unwritten_[index]);
            has_written |= terms[index] && unwritten_[index] == 0;
        }
        has_written ? call_.marks.require_defined(call_, padding, "a term")
                    : result.mark(0, result.size(), padding);
        return result;
    }

    TermRow terms;

private:
    TensorCall& call_;
    Element element_;
    std::vector<Mark> unwritten_;
};

// Returns false for a type that the model cannot even try.
bool check_type(Call& call, Element element, bool takes_integers) {
    return require_type(
        call, element,
        is_one_of(element, {Element::kHalf, Element::kFloat}) ||
            (takes_integers && chip().is_950() && is_integer(element) && size_of(element) > 1));
}

void finish_whole(TensorCall& call, Row& row, ReduceType type, const Term& result, Element element,
                  const TBuffAddr& to, const TBuffAddr& work, bool with_index) {
    // How much of the work space is used depends on the chip; its start is the least.
    Data scribble(size_of(element));
    std::memset(&scribble[0], kPoisonByte, scribble.size());
    call.write(work, 0, scribble);
    call.write(to, 0,
               row.encode(result, with_index ? ReduceOrder::ORDER_VALUE_INDEX
                                             : ReduceOrder::ORDER_ONLY_VALUE),
               size_of(element));
    keep_result(type, result);
}

// Returns the call's work space: the caller's buffer, or else the UB behind the TPipe's buffers.
TBuffAddr find_work_space(Call& call, const TBuffAddr* given, uint64_t needed) {
    if (given) return *given;
    if (needed == 0) return {};
    const TBuffAddr rest = unallocated(call, AscendC::TPosition::LCM);
    if (rest.dataLen < needed) {
        call.fail(rule::kLocalOverflow,
                  format("%s needs %lu bytes of UB behind the TPipe's buffers, where %u are left",
                         call.name, needed, rest.dataLen),
                  "make the buffers smaller, or pass one of them as sharedTmpBuffer");
    }
    return rest;
}

}  // namespace

void reduce(const Step& step, const TBuffAddr& to, const TBuffAddr& from, const TBuffAddr& work,
            uint32_t count, bool with_index) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call(step.name);
    if (!check_type(call, step.element, true)) return;
    const ReduceType type = step.formula == Formula::kAdd   ? ReduceType::SUM
                            : step.formula == Formula::kMax ? ReduceType::MAX
                                                            : ReduceType::MIN;
    Row row(call, step.element);
    row.append_all({&from}, Selection::first(count, size_of(step.element)));
    if (!call || count == 0) return;
    Term result = {};
    if (type == ReduceType::SUM) {
        // The order differs from chip to chip, so the sum is exact until its one rounding.
        for (uint32_t index = 0; index < count; ++index) result.value += row.terms[index]->value;
    } else {
        result = *row.fold_all(type);
    }
    finish_whole(call, row, type, result, step.element, to, work, with_index);
}

void reduce_all(const Reduction& reduction, const TBuffAddr& to, const TBuffAddr& work,
                bool with_index) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    const auto& [name, type, element, source, mask, repeats] = reduction;
    TensorCall call(name);
    if (!check_type(call, element, true)) return;
    Row row(call, element);
    row.append_all(source, Selection::by_mask(call, mask, std::max(repeats, 0), size_of(element)));
    if (const auto result = row.fold_all(type))
        finish_whole(call, row, type, *result, element, to, work, with_index);
}

void reduce_each(const Reduction& reduction, Span span, const TBuffAddr& to, uint32_t stride,
                 ReduceOrder order) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    const auto& [name, type, element, source, mask, repeats] = reduction;
    TensorCall call(name);
    if (!check_type(call, element, span == Span::kRepeat)) return;
    if (span != Span::kRepeat || type == ReduceType::SUM) order = ReduceOrder::ORDER_ONLY_VALUE;
    const uint32_t width = size_of(element);
    const Selection picked = Selection::by_mask(call, mask, repeats & 255, width);
    const uint32_t length = span == Span::kPair    ? 2
                            : span == Span::kBlock ? kBlockBytes / width
                                                   : picked.lanes;
    const uint32_t results = picked.lanes / length;
    std::optional<Term> best;
    for (uint64_t repeat = 0; call && repeat < picked.repeats; ++repeat) {
        Row row(call, element);
        row.append(source, picked, repeat);
        for (uint32_t index = 0; index < results; ++index) {
            auto folded = fold(type, element, row.terms, index * length, length);
            // For a block of which nothing is picked, a 910B writes nothing.
            if (!folded && !chip().is_950()) continue;
            const Data result =
                row.encode(folded.value_or(neutral_term(type)), order, index * length, length);
            call.write(to, (repeat * stride * results + index) * result.size(), result,
                       std::min(kBlockBytes, results * result.size()));
            if (folded) folded->index += repeat * picked.lanes;
            best = fold(type, element, {best, folded}, 0, 2);
        }
    }
    if (best && span == Span::kRepeat && type != ReduceType::SUM) keep_result(type, *best);
}

void reduced_value(Element element, bool is_sum, void* value, void* index) {
    Call call(is_sum ? "GetReduceRepeatSumSpr" : "GetReduceRepeatMaxMinSpr");
    if (!is_sum && chip().is_950()) {
        call.fail(rule::kApiMissing, format("the %s has no %s", chip().name.c_str(), call.name),
                  "read the reduction's result from its tensor");
    }
    await_vector_results();
    const LastResults& last = call.core().part<LastResults>();
    write_number(element, value, (is_sum ? last.sum : last.extreme).value);
    if (index) std::memcpy(index, &last.extreme.index, size_of(element));
}

void reduce_rows(Element element, const TBuffAddr& to, const TBuffAddr& from, const TBuffAddr* work,
                 const AscendC::SumParams& params) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call("Sum");
    if (!check_type(call, element, false)) return;
    const uint32_t width = size_of(element);
    if (params.n > params.inner || (params.outter > 1 && params.inner * width % kBlockBytes)) {
        return call.fail(
            rule::kBadArgument,
            format("Sum has rows of %u elements that lie %u apart", params.n, params.inner),
            "make inner the row's length rounded up to 32 bytes");
    }
    const Selection picked = Selection::first(params.n, width);
    // A row of several repeats leaves the sum of each in the work space.
    const uint64_t scratch = picked.repeats > 1 ? picked.repeats * width : 0;
    const TBuffAddr space = find_work_space(call, work, scratch);
    TBuffAddr start = from;
    for (uint64_t index = 0; call && index < params.outter && params.n > 0; ++index) {
        Row row(call, element);
        row.append_all({&start}, picked);
        if (work || space.dataLen >= scratch) call.overwrite(space, scratch);
        call.write(to, index * width,
                   row.encode(*row.fold_all(ReduceType::SUM), ReduceOrder::ORDER_ONLY_VALUE),
                   width);
        start.bufferAddr += params.inner * width;
    }
}

void vector_running_sums(Element element, const TBuffAddr& to, const TBuffAddr* last_row,
                         const TBuffAddr& from, const TBuffAddr* work,
                         const AscendC::CumSumInfo& shape, bool along_rows) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call("CumSum");
    const uint64_t width = size_of(element), count = uint64_t{shape.outter} * shape.inner;
    if (!check_type(call, element, false) || count == 0) return;
    reset_mask();
    Data data = call.read(from, 0, count * width);
    if (!call) return;

    // Along rows it transposes 16 at a time, or more if there is room. Halves are summed as floats.
    const uint64_t least = along_rows   ? 16 * shape.inner * (width == 2 ? 6 : 8)
                           : width == 2 ? count * 4
                                        : 0;
    const TBuffAddr space = find_work_space(call, work, least);
    const uint64_t batches =
        along_rows ? std::min<uint64_t>((shape.outter + 15) / 16, space.dataLen / least) : 1;
    if (work || space.dataLen >= least)
        call.overwrite(space, least * std::max<uint64_t>(batches, 1));

    std::vector<float> sums(count);
    const uint64_t back = along_rows ? 1 : shape.inner;
    for (uint64_t index = 0; index < count; ++index) {
        const bool starts = along_rows ? index % shape.inner == 0 : index < shape.inner;
        sums[index] =
            (starts ? 0 : sums[index - back]) + read_number(element, &data[index * width]);
        write_number(element, &data[index * width], sums[index]);
        const Mark mark = call.marks.join(call.marks.of(data, index * width, width),
                                          starts ? 0 : data.mark_at((index - back) * width));
        data.mark(index * width, width, call.marks.is_garbage(mark) ? mark : 0);
    }
    call.write(to, 0, data);
    if (last_row == nullptr) return;
    Data last;
    last.append(data, (count - shape.inner) * width, shape.inner * width);
    call.write(*last_row, 0, last);
}

}  // namespace shmemtest::model
