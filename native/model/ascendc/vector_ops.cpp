// Operations on tensors that go element by element, and which overlaps corrupt their data.
#include <algorithm>
#include <cstring>

#include "ascendc/masked.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

// One instruction that takes a count: its operands, once they have been found usable.
class Instruction {
public:
    Instruction(Call& call, uint32_t width, const TBuffAddr& target, uint32_t count)
        : call_(call), count_(count), width_(width) {
        if (count > 0) target_ = check_local(call, target, count * width_);
    }

    // Returns where to read the operand from.
    const void* source(uint64_t width, const TBuffAddr& tensor) {
        const uint64_t address = target_ ? check_local(call_, tensor, count_ * width) : 0;
        if (address == 0) target_ = 0;
        Source& source = sources_[source_count_++] = {address, width};
        if (target_ == 0) return nullptr;
        if (overlaps(source)) return untangle(source);
        return pointer_to(address);
    }

    // Records the accesses. Returns null when the instruction cannot run.
    void* issue() {
        if (target_ == 0) return nullptr;
        Operation operation(call_, kVector);
        Taints carried[3];
        for (int index = 0; index < source_count_; ++index) {
            Source& source = sources_[index];
            carried[index] = rescale(operation.fetch(source.address, count_ * source.width),
                                     source.width, width_);
            if (!source.copy.empty())
                std::memcpy(source.copy.data(), pointer_to(source.address), source.copy.size());
        }
        operation.write(target_, count_ * width_);
        for (const Taints& taints : carried) operation.taint(target_, taints);
        return pointer_to(target_);
    }

private:
    struct Source {
        uint64_t address;
        uint64_t width;
        std::vector<uint8_t> copy = {};
    };

    bool overlaps(const Source& source) const {
        if (source.address == target_ && source.width == width_) return false;
        return target_ < source.address + count_ * source.width &&
               source.address < target_ + count_ * width_;
    }

    // The unit works a repeat at a time, and no repeat may write what a later one reads.
    const void* untangle(Source& source) {
        const uint64_t per_repeat = kRepeatBytes / std::max(width_, source.width);
        const auto overtakes = [&](uint64_t done) {
            return target_ + done * width_ > source.address + done * source.width;
        };
        const uint64_t before_last = (count_ - 1) / per_repeat * per_repeat;
        const bool widens_in_place = source.address == target_ && width_ > source.width;
        if (widens_in_place || overtakes(0) || overtakes(before_last)) {
            call_.fail(rule::kInPlaceOverlap,
                       format("%s writes %s over its own source, %s, before it has read all of it",
                              call_.name, describe_bytes(target_, count_ * width_).c_str(),
                              describe_bytes(source.address, count_ * source.width).c_str()),
                       "give the result a buffer of its own");
        }
        source.copy.resize(count_ * source.width);
        return source.copy.data();
    }

    Call& call_;
    uint64_t count_;
    uint64_t width_;
    uint64_t target_ = 0;
    Source sources_[3] = {};
    int source_count_ = 0;
};

// Returns the step with its scalar in `value`, if that lay in a tensor.
Step with_scalar_read(Step step, uint64_t& value) {
    if (step.scalar_tensor == nullptr) return step;
    const Data scalar = TensorCall(step.name).scalars(step, 1);
    std::memcpy(&value, &scalar[0], scalar.size());
    step.scalar = &value;
    return step;
}

// A stride that leads out of UB is one fault, and not another for each thing that it passes.
bool stays_in_ub(Call& call, const Strided& operand, uint32_t width, const Selection& picked) {
    if (operand.tensor == nullptr || picked.repeats == 0) return true;
    const uint64_t last_start = (picked.repeats - 1) * operand.repeat_stride * kBlockBytes;
    return operand.tensor->bufferAddr + last_start < capacity_of(Store::kUb) ||
           check_local(call, *operand.tensor, last_start + width) != 0;
}

// Copy alone takes a counter to be the length of each repeat, and not of them all.
void copy_by_counter(TensorCall& call, uint32_t width, const Selection& picked, uint32_t repeats,
                     const Strided& to, const Strided& from) {
    constexpr uint32_t kBlocks = kRepeatBytes / kBlockBytes;
    TBuffAddr target = *to.tensor, source = *from.tensor;
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
        for (uint64_t part = 0; call && part < picked.repeats; ++part) {
            const Data data = call.read({&source, from.block_stride, kBlocks * from.block_stride},
                                        width, picked, part);
            call.write({&target, to.block_stride, kBlocks * to.block_stride}, width, picked, part,
                       data);
        }
        target.bufferAddr += to.repeat_stride * kBlockBytes;
        source.bufferAddr += from.repeat_stride * kBlockBytes;
    }
}

}  // namespace

// A cube core runs the same source, and skips vector work.
void vector_by_count(const Step& given, uint32_t count, const TBuffAddr& to, const TBuffAddr* left,
                     const TBuffAddr* right) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    UnitCall call(given.name);
    if (!check_step(call, given)) return;
    reset_mask();
    uint64_t scalar;
    const Step step = with_scalar_read(given, scalar);
    const Widths widths = widths_of(step);
    if (count % widths.group != 0) {
        call.fail(rule::kBadArgument,
                  format("%s has an odd count, %u, of 4-bit elements", call.name, count),
                  "round the count up to an even number");
    }
    count /= widths.group;
    Instruction instruction(call, widths.target, to, count);
    const void* first = left ? instruction.source(widths.source, *left) : nullptr;
    const void* second = right ? instruction.source(widths.source, *right) : nullptr;
    if (accumulates(step.formula)) instruction.source(widths.target, to);
    if (void* target = instruction.issue()) evaluate(step, target, first, second, count);
}

// A repeat at a time, as the unit works, so that a stride of 0 accumulates.
void vector_by_mask(const Step& given, Mask mask, uint32_t repeats, const Strided& to,
                    const Strided& left, const Strided& right) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    uint64_t scalar;
    const Step step = with_scalar_read(given, scalar);
    TensorCall call(step.name);
    if (!check_step(call, step)) return;
    const auto [width, source_width, group] = widths_of(step);
    const uint32_t widest = std::max(width, source_width);
    if (widest == 1 && step.formula != Formula::kCopy) {
        return call.fail(rule::kUnsupportedType,
                         format("%s takes no mask with 8-bit elements", call.name),
                         "use the form that takes a count");
    }
    Selection picked = Selection::by_mask(call, mask, repeats, std::max(widest / group, 1u));
    if (widest > 1) {
        picked.lanes /= group;
        picked.group = group;
    }
    if (step.formula == Formula::kCopy && picked.mask.is_counter)
        return copy_by_counter(call, width, picked, repeats, to, left);
    if (!stays_in_ub(call, to, width, picked) || !stays_in_ub(call, left, source_width, picked) ||
        !stays_in_ub(call, right, source_width, picked))
        return;
    for (uint64_t repeat = 0; call && repeat < picked.repeats; ++repeat) {
        const Data first = left.tensor ? call.read(left, source_width, picked, repeat) : Data(1);
        const Data second = right.tensor ? call.read(right, source_width, picked, repeat) : Data(1);
        Data result = accumulates(step.formula) ? call.read(to, width, picked, repeat)
                                                : Data(picked.lanes * width);
        evaluate(step, &result[0], &first[0], right.tensor ? &second[0] : nullptr, picked.lanes);
        for (const Data* source : {&first, &second}) {
            for (uint32_t lane = 0; source->has_marks() && lane < picked.lanes; ++lane) {
                result.mark(
                    lane * width, width,
                    call.marks.join(call.marks.of(result, lane * width, width),
                                    call.marks.of(*source, lane * source_width, source_width)));
            }
        }
        call.write(to, width, picked, repeat, result);
    }
}

}  // namespace shmemtest::model
