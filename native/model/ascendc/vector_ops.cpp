// Vector operations in the forms that take a count, and which overlaps corrupt their data.
#include <algorithm>
#include <cstring>

#include "ascendc/formulas.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

// One vector instruction: its operands, once they have been found usable.
class Instruction {
public:
    Instruction(Call& call, Element element, const TBuffAddr& target, uint32_t count)
        : call_(call), count_(count), width_(size_of(element)) {
        call.core().count_step();
        // A cube core runs the same source, and skips vector work.
        if (count > 0 && call.core().is_vector())
            target_ = check_local(call, target, count * width_);
    }

    // Returns where to read the operand from.
    const void* source(Element element, const TBuffAddr& tensor) {
        const uint64_t width = size_of(element);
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
        Taints carried[2];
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
    Source sources_[2] = {};
    int source_count_ = 0;
};

}  // namespace

void vector_by_count(const Step& step, uint32_t count, const TBuffAddr& to, const TBuffAddr* left,
                     const TBuffAddr* right) {
    Call call(step.name);
    check_types(call, step);
    Instruction instruction(call, step.element, to, count);
    const void* first = left ? instruction.source(step.source_element, *left) : nullptr;
    const void* second = right ? instruction.source(step.source_element, *right) : nullptr;
    if (void* target = instruction.issue()) evaluate(step, target, first, second, count);
}

}  // namespace shmemtest::model
