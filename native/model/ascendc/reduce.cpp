// Reductions, comparisons, selections and index vectors.
#include "ascendc/reduce.h"

#include <cstring>

#include "ascendc/formulas.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;
using E = Element;
using Bytes = std::vector<uint8_t>;

// One instruction. Sources are copied out whole, so that a result may lie over one of them.
class Instruction {
public:
    explicit Instruction(const char* name) : call(name), operation_(call, kVector) {
        call.core().count_step();
    }

    Bytes read(const TBuffAddr& tensor, uint64_t bytes) {
        const uint64_t address = find(tensor, bytes, 32);
        if (address == 0) return Bytes(bytes);
        operation_.read(address, bytes);
        return Bytes(pointer_to(address), pointer_to(address + bytes));
    }

    Bytes read(TensorOrScalar source, uint64_t width, uint64_t count) {
        if (source.tensor) return read(*source.tensor, count * width);
        Bytes bytes(count * width);
        for (uint64_t at = 0; at < bytes.size(); at += width)
            std::memcpy(&bytes[at], source.scalar, width);
        return bytes;
    }

    void write(const TBuffAddr& tensor, const Bytes& bytes, uint32_t alignment = 32) {
        const uint64_t address = find(tensor, bytes.size(), alignment);
        if (address == 0) return;
        operation_.write(address, bytes.size());
        std::memcpy(pointer_to(address), bytes.data(), bytes.size());
    }

    // Whether so many elements are some, and could be on chip.
    bool fits(const TBuffAddr& tensor, uint64_t bytes) { return find(tensor, bytes, 32) != 0; }

    Call call;

private:
    uint64_t find(const TBuffAddr& tensor, uint64_t bytes, uint32_t alignment) {
        return bytes == 0 ? 0 : check_local(call, tensor, bytes, alignment);
    }

    Operation operation_;
};

bool is_usual_float(Element element) { return is_one_of(element, {E::kHalf, E::kFloat}); }

bool holds(AscendC::CMPMODE mode, long double left, long double right) {
    const bool results[] = {(left < right), (left > right), left == right,
                            left <= right,  left >= right,  left != right};
    return results[static_cast<int>(mode)];
}

}  // namespace

void reduce(const Step& step, const TBuffAddr& to, const TBuffAddr& from, const TBuffAddr& work,
            uint32_t count, bool with_index) {
    if (!current_core->is_vector()) return;
    Instruction instruction(step.name);
    const Element element = step.element;
    const uint64_t width = size_of(element);
    require_type(
        instruction.call, element,
        is_usual_float(element) || (chip().is_950() && width > 1 && element != E::kBfloat16));
    if (!instruction.fits(from, count * width)) return;
    const Bytes source = instruction.read(from, count * width);
    long double result = read_number(element, source.data());
    uint64_t found_at = 0;
    for (uint64_t index = 1; index < count; ++index) {
        const long double value = read_number(element, &source[index * width]);
        const bool better = step.formula == Formula::kMax ? value > result : value < result;
        if (step.formula == Formula::kAdd) {
            result += value;
        } else if (better || value != value) {
            result = value;
            found_at = index;
        }
    }
    Bytes answer(with_index ? 2 * width : width);
    write_number(element, answer.data(), result);
    if (with_index) std::memcpy(&answer[width], &found_at, width);
    // How much of the work space is used depends on the chip; its start is the least.
    instruction.write(work, Bytes(width, 0xff));
    instruction.write(to, answer, width);
}

void compare(Element element, const TBuffAddr& bits, const TBuffAddr& left, TensorOrScalar right,
             AscendC::CMPMODE mode, uint32_t count) {
    if (!current_core->is_vector()) return;
    Instruction instruction("Compare");
    const uint64_t width = size_of(element);
    require_type(instruction.call, element,
                 chip().is_950() || is_usual_float(element) ||
                     (element == E::kInt32 && mode == AscendC::CMPMODE::EQ));
    if (const uint32_t dropped = count % (kRepeatBytes / width)) {
        instruction.call.fail(
            rule::kMisaligned,
            format("Compare works on whole 256-byte repeats, and leaves out %u of %u elements",
                   dropped, count),
            "round the count up to a multiple of 256 bytes");
        count -= dropped;
    }
    if (!instruction.fits(left, count * width)) return;
    const Bytes first = instruction.read(left, count * width);
    const Bytes second = instruction.read(right, width, count);
    Bytes result(count / 8);
    for (uint64_t index = 0; index < count; ++index) {
        const bool bit = holds(mode, read_number(element, &first[index * width]),
                               read_number(element, &second[index * width]));
        result[index / 8] |= bit << index % 8;
    }
    instruction.write(bits, result);
}

void select(Element element, const TBuffAddr& to, const TBuffAddr& bits, const TBuffAddr& left,
            TensorOrScalar right, AscendC::SELMODE mode, uint32_t count) {
    if (!current_core->is_vector()) return;
    Instruction instruction("Select");
    const uint64_t width = size_of(element);
    require_type(instruction.call, element, chip().is_950() || is_usual_float(element));
    if (!instruction.fits(left, count * width)) return;
    if (mode != AscendC::SELMODE::VSEL_CMPMASK_SPR) use_ub_scratch(instruction.call);
    // In this mode every repeat uses the first one's bits.
    const uint64_t period = mode == AscendC::SELMODE::VSEL_CMPMASK_SPR
                                ? std::min<uint64_t>(count, kRepeatBytes / width)
                                : count;
    const Bytes choices = instruction.read(bits, (period + 7) / 8);
    const Bytes first = instruction.read(left, count * width);
    Bytes result = instruction.read(right, width, count);
    for (uint64_t index = 0; index < count; ++index) {
        if (choices[index % period / 8] >> index % 8 & 1)
            std::memcpy(&result[index * width], &first[index * width], width);
    }
    instruction.write(to, result);
}

void count_up(Element element, const TBuffAddr& to, const void* first, uint32_t count) {
    if (!current_core->is_vector()) return;
    Instruction instruction("CreateVecIndex");
    const uint64_t width = size_of(element);
    require_type(instruction.call, element,
                 is_usual_float(element) || is_one_of(element, {E::kInt16, E::kInt32}) ||
                     (chip().is_950() && is_one_of(element, {E::kInt8, E::kInt64})));
    if (!instruction.fits(to, count * width)) return;
    Bytes result(count * width);
    for (uint64_t index = 0; index < count; ++index)
        write_number(element, &result[index * width], read_number(element, first) + index);
    instruction.write(to, result);
}

}  // namespace shmemtest::model
