#include "ascendc/select.h"

#include <cstring>

#include "ascendc/masked.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::SELMODE;
using AscendC::TBuffAddr;

constexpr uint32_t kCompareMaskBytes = 16;

class CompareMask : public CorePart {
public:
    void set(TensorCall& call, const Data& bits) {
        std::memcpy(bytes_, &bits[0], std::min<size_t>(bits.size(), sizeof bytes_));
        taints_ = call.marks.taints(bits, 0, std::min<size_t>(bits.size(), sizeof bytes_));
    }
    Data get(TensorCall& call) const {
        Data bits(sizeof bytes_);
        std::memcpy(&bits[0], bytes_, sizeof bytes_);
        call.marks.apply(bits, 0, taints_);
        return bits;
    }

private:
    uint8_t bytes_[kCompareMaskBytes] = {};
    Taints taints_;
};

CompareMask& compare_mask() { return current_core->part<CompareMask>(); }

bool check_type(TensorCall& call, const Step& step, Extent extent, bool also_on_910b) {
    check_form(call, step);
    const bool on_950 = !is_small(step.element) && (!extent.mask || size_of(step.element) > 1);
    require_type(call, step.element,
                 chip().is_950()
                     ? on_950
                     : also_on_910b || is_one_of(step.element, {Element::kHalf, Element::kFloat}));
    return on_950;
}

// A repeat of each source. The scalars stand in for one that is no tensor.
std::pair<Data, Data> read_sources(TensorCall& call, const Step& step, const Selection& picked,
                                   uint64_t repeat, const Strided& left, const Strided& right,
                                   const Data& scalars) {
    const uint32_t width = size_of(step.element);
    Data first = call.read(left, width, picked, repeat);
    Data second = right.tensor ? call.read(right, width, picked, repeat) : scalars;
    if (step.traits & Step::kScalarFirst) std::swap(first, second);
    return {std::move(first), std::move(second)};
}

}  // namespace

void compare(const Step& step, AscendC::CMPMODE mode, Extent extent, const TBuffAddr* bits,
             const Strided& left, const Strided& right) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call(step.name);
    const Element element = step.element;
    if (!check_type(call, step, extent, element == Element::kInt32 && mode == AscendC::CMPMODE::EQ))
        return;
    const uint32_t width = size_of(element), lanes = kRepeatBytes / width;
    if (const uint32_t dropped = extent.mask ? 0 : extent.repeats % lanes) {
        call.fail(rule::kMisaligned,
                  format("%s works on whole 256-byte repeats, and leaves out %u of %u elements",
                         call.name, dropped, extent.repeats),
                  "round the count up to a multiple of 256 bytes");
        extent.repeats -= dropped;
    }
    const Selection picked = Selection::of(call, extent, width);
    const Data scalars = right.tensor ? Data() : call.scalars(step, lanes);
    for (uint64_t repeat = 0; call && repeat < picked.repeats; ++repeat) {
        const auto [first, second] = read_sources(call, step, picked, repeat, left, right, scalars);
        Data flags(lanes);
        for (uint32_t lane = 0, at = 0; lane < lanes; ++lane, at += width) {
            flags[lane] = picked.has(repeat, lane) && holds(mode, read_number(element, &first[at]),
                                                            read_number(element, &second[at]));
            flags.mark(
                lane, 1,
                call.marks.join(call.marks.of(first, at, width), call.marks.of(second, at, width)));
        }
        const Data result = call.marks.as_bits(flags);
        bits ? call.write(*bits, repeat * result.size(), result) : compare_mask().set(call, result);
    }
}

// An element that is not chosen may be unwritten: that is how padding is replaced.
void select(const Step& step, SELMODE mode, Extent extent, const Strided& to, const TBuffAddr* bits,
            const Strided& left, const Strided& right) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TBuffAddr addressed;
    TensorCall call(step.name);
    if (!check_type(call, step, extent, false)) return;
    if (mode != SELMODE::VSEL_CMPMASK_SPR) use_ub_scratch(call);
    const uint32_t width = size_of(step.element);
    const Selection picked = Selection::of(call, extent, width);
    const Data held = compare_mask().get(call);
    if (bits == nullptr && mode != SELMODE::VSEL_CMPMASK_SPR) {
        addressed = raw_ub(read_number(Element::kUint32, &held[0]));
        bits = &addressed;
    }
    Step with_scalar = step;
    if (step.scalar == nullptr) with_scalar.scalar = &held[0];
    const Data scalars = right.tensor ? Data() : call.scalars(with_scalar, picked.lanes);
    for (uint64_t repeat = 0; call && repeat < picked.repeats; ++repeat) {
        uint32_t lanes = picked.lanes;
        while (lanes > 0 && !picked.has(repeat, lanes - 1)) --lanes;
        // In the first mode every repeat uses the same bits.
        const uint64_t offset = mode == SELMODE::VSEL_CMPMASK_SPR ? 0 : repeat * picked.lanes / 8;
        const Data choices = (bits ? call.read(*bits, offset, (lanes + 7) / 8) : held).as_flags();
        auto [first, result] = read_sources(call, step, picked, repeat, left, right, scalars);
        for (uint32_t lane = 0, at = 0; lane < lanes; ++lane, at += width) {
            if (choices[lane]) result.copy(at, first, at, width);
            if (const Mark mark = choices.mark_at(lane))
                result.mark(at, width, call.marks.join(mark, call.marks.of(result, at, width)));
        }
        call.write(to, width, picked, repeat, result);
    }
}

void vector_move_compare_mask(const TBuffAddr& tensor, bool to_register) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call(to_register ? "SetCmpMask" : "GetCmpMask");
    if (to_register) {
        compare_mask().set(call, call.read(tensor, 0, kCompareMaskBytes, kCompareMaskBytes));
    } else {
        call.write(tensor, 0, compare_mask().get(call), kCompareMaskBytes);
    }
}

}  // namespace shmemtest::model
