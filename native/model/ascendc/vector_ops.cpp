// Vector operations: which types each chip takes, and which overlaps corrupt data.
#include <algorithm>
#include <cstring>

#include "ascendc/numbers.h"
#include "machine/call.h"

namespace shmemtest::model {
namespace {

using AscendC::RoundMode;
using AscendC::TBuffAddr;
using E = Element;

constexpr uint64_t kRepeatBytes = 256;

bool is_one_of(Element element, std::initializer_list<Element> elements) {
    return std::find(elements.begin(), elements.end(), element) != elements.end();
}

bool chip_combines(Arithmetic operation, Element element) {
    if (!chip().is_950()) return is_one_of(element, {E::kInt16, E::kInt32, E::kHalf, E::kFloat});
    return operation != Arithmetic::kMul || size_of(element) > 1;
}

bool chip_casts(Element from, Element to) {
    const bool newer = chip().is_950();
    const auto among = [&](std::initializer_list<Element> always,
                           std::initializer_list<Element> on_950) {
        return is_one_of(to, always) || (newer && is_one_of(to, on_950));
    };
    switch (from) {
        case E::kInt8:
            return among({E::kHalf}, {E::kInt16, E::kInt32});
        case E::kUint8:
            return among({E::kHalf}, {E::kUint16, E::kUint32});
        case E::kInt16:
            return among({E::kHalf, E::kFloat}, {E::kUint8, E::kInt32, E::kUint32});
        case E::kUint16:
            return among({}, {E::kUint8, E::kUint32});
        case E::kHalf:
            return among({E::kInt8, E::kUint8, E::kInt16, E::kInt32, E::kFloat}, {E::kBfloat16});
        case E::kBfloat16:
            return among({E::kInt32, E::kFloat}, {E::kHalf});
        case E::kInt32:
            return among({E::kInt16, E::kHalf, E::kFloat, E::kInt64}, {E::kUint8, E::kUint16});
        case E::kUint32:
            return among({}, {E::kUint8, E::kInt16, E::kUint16});
        case E::kFloat:
            return among({E::kInt16, E::kHalf, E::kBfloat16, E::kInt32, E::kFloat, E::kInt64}, {});
        case E::kInt64:
            return among({E::kInt32, E::kFloat}, {});
        default:
            return false;
    }
}

// One vector instruction: its operands, once they have been found usable.
class Instruction {
public:
    Instruction(Call& call, Element element, const TBuffAddr& target, uint32_t count)
        : call_(call), count_(count), width_(size_of(element)) {
        call.core().count_step();
        // A cube core runs the same source, and skips vector work.
        if (count > 0 && call.core().is_vector())
            target_ = call.check_local(target, count * width_);
    }

    // Returns where to read the operand from.
    const void* source(Element element, const TBuffAddr& tensor) {
        const uint64_t width = size_of(element);
        const uint64_t address = target_ ? call_.check_local(tensor, count_ * width) : 0;
        if (address == 0) target_ = 0;
        Source& source = sources_[source_count_++] = {address, width};
        if (target_ == 0) return nullptr;
        if (overlaps(source)) return untangle(source);
        return pointer_to(call_.core().deferred.source_of(address, count_ * width));
    }

    // Records the accesses. Returns null when the instruction cannot run.
    void* issue() {
        if (target_ == 0) return nullptr;
        Operation operation(call_, kVector);
        for (int index = 0; index < source_count_; ++index) {
            Source& source = sources_[index];
            operation.read(source.address, count_ * source.width);
            if (!source.copy.empty())
                std::memcpy(source.copy.data(), pointer_to(source.address), source.copy.size());
        }
        operation.write(target_, count_ * width_);
        call_.core().deferred.before_write(target_, count_ * width_);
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
        call_.core().deferred.perform_all();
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

void check_type(Call& call, Arithmetic operation, Element element) {
    if (chip_combines(operation, element)) return;
    call.fail(rule::kUnsupportedType,
              format("the %s has no %s for %s", chip().name.c_str(), call.name, name_of(element)),
              "Cast to a type that it has");
}

void fill(void* to, const void* value, uint64_t width, uint64_t count) {
    auto* bytes = static_cast<uint8_t*>(to);
    std::memcpy(bytes, value, width);
    for (uint64_t done = width; done < count * width; done *= 2) {
        std::memcpy(bytes + done, bytes, std::min(done, count * width - done));
    }
}

}  // namespace

void combine_tensors(Arithmetic operation, Element element, const TBuffAddr& to,
                     const TBuffAddr& left, const TBuffAddr& right, uint32_t count) {
    static constexpr const char* kNames[] = {"Add", "Sub", "Mul", "Max", "Min"};
    Call call(kNames[static_cast<int>(operation)], Call::WithinCore{});
    check_type(call, operation, element);
    Instruction instruction(call, element, to, count);
    const void* first = instruction.source(element, left);
    const void* second = instruction.source(element, right);
    if (void* target = instruction.issue())
        combine(operation, element, target, first, second, count);
}

void combine_with_scalar(Arithmetic operation, Element element, const TBuffAddr& to,
                         const TBuffAddr& left, const void* right, uint32_t count) {
    static constexpr const char* kNames[] = {"Adds", "Subs", "Muls", "Maxs", "Mins"};
    Call call(kNames[static_cast<int>(operation)], Call::WithinCore{});
    check_type(call, operation, element);
    Instruction instruction(call, element, to, count);
    const void* first = instruction.source(element, left);
    if (void* target = instruction.issue()) {
        std::vector<uint8_t> second(uint64_t{count} * size_of(element));
        fill(second.data(), right, size_of(element), count);
        combine(operation, element, target, first, second.data(), count);
    }
}

void duplicate(Element element, const TBuffAddr& to, const void* value, uint32_t count) {
    Call call("Duplicate", Call::WithinCore{});
    if (!chip().is_950() && size_of(element) != 2 && size_of(element) != 4) {
        call.fail(rule::kUnsupportedType,
                  format("the %s has no Duplicate for %s", chip().name.c_str(), name_of(element)),
                  "ReinterpretCast to a 16- or 32-bit type");
    }
    if (void* target = Instruction(call, element, to, count).issue())
        fill(target, value, size_of(element), count);
}

void cast(Element to_element, const TBuffAddr& to, Element from_element, const TBuffAddr& from,
          RoundMode mode, uint32_t count) {
    Call call("Cast", Call::WithinCore{});
    if (!chip_casts(from_element, to_element)) {
        call.fail(rule::kUnsupportedType,
                  format("the %s has no Cast from %s to %s", chip().name.c_str(),
                         name_of(from_element), name_of(to_element)),
                  "go through a type between them, such as half or float");
    } else if (to_element == E::kBfloat16 && mode == RoundMode::CAST_NONE) {
        call.fail(rule::kUnsupportedType, "a Cast to bfloat16_t has no CAST_NONE", "use CAST_RINT");
    }
    Instruction instruction(call, to_element, to, count);
    const void* source = instruction.source(from_element, from);
    if (void* target = instruction.issue())
        convert(to_element, target, from_element, source, count, mode);
}

}  // namespace shmemtest::model
