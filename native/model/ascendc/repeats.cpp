// Vector operations in the forms that take a mask, a number of repeats and strides.
#include <cstring>

#include "ascendc/formulas.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kBlockBytes = 32;

using Lanes = std::vector<uint32_t>;

// Returns the elements of a repeat that the mask picks.
Lanes lanes_of(Call& call, Mask mask, uint32_t per_repeat) {
    if (mask.count > per_repeat) {
        call.fail(rule::kBadArgument,
                  format("%s has a mask of %lu; a repeat holds %u of these elements", call.name,
                         mask.count, per_repeat),
                  "use more repeats, or the form that takes a count");
    }
    Lanes lanes;
    for (uint32_t lane = 0; lane < per_repeat; ++lane) {
        if (mask.bits ? mask.bits[lane / 64] >> lane % 64 & 1 : lane < mask.count)
            lanes.push_back(lane);
    }
    return lanes;
}

class Operand {
public:
    Operand(Call& call, const Strided& strided, Element element, const Lanes& lanes,
            uint32_t repeats)
        : width_(size_of(element)), repeat_bytes_(strided.repeat_stride * kBlockBytes) {
        if (strided.tensor == nullptr) return;
        uint64_t end = 0;
        for (const uint32_t lane : lanes) {
            const uint64_t block = lane * width_ / kBlockBytes * strided.block_stride;
            const uint64_t offset = block * kBlockBytes + lane * width_ % kBlockBytes;
            if (runs_.empty() || runs_.back().offset + runs_.back().bytes != offset)
                runs_.push_back({offset, 0});
            runs_.back().bytes += width_;
            end = std::max(end, offset + width_);
        }
        address_ = check_local(call, *strided.tensor, (repeats - 1) * repeat_bytes_ + end);
    }

    bool is_usable() const { return runs_.empty() || address_ != 0; }
    void* packed() { return runs_.empty() ? nullptr : packed_; }

    // Adds what the elements carry to `carried`, counting in elements.
    void gather(Operation& operation, uint32_t repeat, Taints& carried) {
        for_each_run(repeat, [&](uint64_t address, uint8_t* packed, uint64_t bytes) {
            for (TaintedRun& run : rescale(operation.fetch(address, bytes), width_, 1)) {
                run.offset += (packed - packed_) / width_;
                carried.push_back(std::move(run));
            }
            std::memcpy(packed, pointer_to(address), bytes);
        });
    }

    void scatter(Operation& operation, uint32_t repeat, const Taints& carried) {
        for_each_run(repeat, [&](uint64_t address, uint8_t* packed, uint64_t bytes) {
            operation.write(address, bytes);
            std::memcpy(pointer_to(address), packed, bytes);
            const uint64_t first = packed - packed_;
            for (const TaintedRun& run : carried) {
                const uint64_t begin = std::max(first, run.offset * width_);
                const uint64_t end = std::min(first + bytes, (run.offset + run.bytes) * width_);
                if (begin < end)
                    operation.taint(address, {{begin - first, end - begin, run.taint}});
            }
        });
    }

private:
    struct Run {
        uint64_t offset;
        uint64_t bytes;
    };

    template <class Act>
    void for_each_run(uint32_t repeat, Act act) {
        uint8_t* packed = packed_;
        for (const Run& run : runs_) {
            act(address_ + repeat * repeat_bytes_ + run.offset, packed, run.bytes);
            packed += run.bytes;
        }
    }

    uint64_t address_ = 0;
    uint64_t width_;
    uint64_t repeat_bytes_;
    std::vector<Run> runs_;
    alignas(8) uint8_t packed_[kRepeatBytes];
};

}  // namespace

// A repeat at a time, as the unit works, so that a stride of 0 accumulates.
void vector_by_repeats(const Step& step, Mask mask, uint32_t repeats, const Strided& to,
                       const Strided& left, const Strided& right) {
    Call call(step.name);
    call.core().count_step();
    check_types(call, step);
    const uint32_t widest = std::max(size_of(step.element), size_of(step.source_element));
    if (widest == 1) {
        return call.fail(rule::kUnsupportedType,
                         format("%s takes no mask with 8-bit elements", call.name),
                         "use the form that takes a count");
    }
    const Lanes lanes = lanes_of(call, mask, kRepeatBytes / widest);
    if (lanes.empty() || repeats == 0 || !call.core().is_vector()) return;
    Operand target(call, to, step.element, lanes, repeats);
    Operand first(call, left, step.source_element, lanes, repeats);
    Operand second(call, right, step.source_element, lanes, repeats);
    if (!target.is_usable() || !first.is_usable() || !second.is_usable()) return;

    Operation operation(call, kVector);
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
        Taints carried;
        first.gather(operation, repeat, carried);
        second.gather(operation, repeat, carried);
        evaluate(step, target.packed(), first.packed(), second.packed(), lanes.size());
        target.scatter(operation, repeat, carried);
    }
}

}  // namespace shmemtest::model
