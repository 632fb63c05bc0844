#include "ascendc/masked.h"

#include <cstring>

#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

MaskRegister& mask_register() {
    struct Held : CorePart {
        MaskRegister mask;
    };
    return current_core->part<Held>().mask;
}

uint64_t low_bits(uint64_t count) {
    return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

uint64_t offset_in(const Strided& operand, uint64_t repeat, uint64_t at) {
    const uint64_t block = repeat * operand.repeat_stride + at / kBlockBytes * operand.block_stride;
    return block * kBlockBytes + at % kBlockBytes;
}

// Calls act(offset in the tensor, offset in the repeat, bytes) for each run of picked elements.
template <class Act>
void for_each_run(const Strided& operand, uint32_t width, const Selection& picked, uint64_t repeat,
                  Act act) {
    const auto offset_of = [&](uint64_t lane) { return offset_in(operand, repeat, lane * width); };
    for (uint32_t begin = 0, end; begin < picked.lanes; begin = end) {
        end = begin + 1;
        if (!picked.has(repeat, begin)) continue;
        while (end < picked.lanes && picked.has(repeat, end) &&
               offset_of(end) == offset_of(end - 1) + width)
            ++end;
        act(offset_of(begin), begin * width, (end - begin) * width);
    }
}

}  // namespace

void set_mask_mode(bool is_counter) { mask_register().is_counter = is_counter; }

void set_mask_words(uint64_t high, uint64_t low) {
    uint64_t* words = mask_register().words;
    words[0] = low;
    words[1] = high;
}

void set_mask_length(uint64_t length) {
    set_mask_words(length > 64 ? low_bits(length - 64) : 0, low_bits(length));
}

Selection Selection::first(uint64_t count, uint32_t width) {
    reset_mask();
    const uint32_t lanes = kRepeatBytes / width;
    return {{true, {count, 0}}, lanes, (count + lanes - 1) / lanes};
}

Selection Selection::by_mask(Call& call, Mask mask, uint32_t repeats, uint32_t width) {
    const MaskRegister& held = mask_register();
    const uint32_t lanes = kRepeatBytes / width;
    if (mask.is_ignored) {
    } else if (mask.bits) {
        set_mask_words(lanes > 64 ? mask.bits[1] : 0, mask.bits[0]);
    } else if (held.is_counter) {
        set_mask_words(0, mask.count);
    } else {
        if (mask.count > lanes) {
            call.fail(rule::kBadArgument,
                      format("%s has a mask of %lu; a repeat holds %u of these elements", call.name,
                             mask.count, lanes),
                      "use more repeats, or the form that takes a count");
        }
        set_mask_length(mask.count);
    }
    // A counter has 32 bits, and decides the repeats itself.
    const uint64_t count = static_cast<uint32_t>(held.words[0]);
    if (held.is_counter) return {{true, {count, 0}}, lanes, (count + lanes - 1) / lanes};
    return {held, lanes, held.words[0] || held.words[1] ? repeats : 0};
}

MaskedInstruction::MaskedInstruction(const char* name) : call(name), operation_(call, kVector) {
    call.core().count_step();
}

uint64_t MaskedInstruction::find(const TBuffAddr& tensor, uint64_t offset, uint64_t bytes,
                                 uint32_t alignment) {
    if (!usable_ || bytes == 0) return 0;
    const uint64_t start = check_local(call, tensor, offset + bytes, alignment);
    usable_ = start != 0;
    return usable_ ? start + offset : 0;
}

void MaskedInstruction::read(const TBuffAddr& tensor, uint64_t offset, void* to, uint64_t bytes) {
    const uint64_t address = find(tensor, offset, bytes, kBlockBytes);
    if (address == 0) return;
    operation_.read(address, bytes);
    std::memcpy(to, pointer_to(address), bytes);
}

void MaskedInstruction::write(const TBuffAddr& tensor, uint64_t offset, const void* from,
                              uint64_t bytes, uint32_t alignment) {
    const uint64_t address = find(tensor, offset, bytes, alignment);
    if (address == 0) return;
    operation_.write(address, bytes);
    std::memcpy(pointer_to(address), from, bytes);
}

MaskedInstruction::Repeat MaskedInstruction::read(const Strided& source, uint32_t width,
                                                  const Selection& picked, uint64_t repeat) {
    Repeat elements = {};
    for_each_run(source, width, picked, repeat, [&](uint64_t offset, uint64_t at, uint64_t bytes) {
        read(*source.tensor, offset, &elements[at], bytes);
    });
    return elements;
}

void MaskedInstruction::write(const Strided& target, uint32_t width, const Selection& picked,
                              uint64_t repeat, const Repeat& elements) {
    for_each_run(target, width, picked, repeat, [&](uint64_t offset, uint64_t at, uint64_t bytes) {
        write(*target.tensor, offset, &elements[at], bytes);
    });
}

void MaskedInstruction::copy(const Strided& target, const Strided& source, uint32_t width,
                             const Selection& picked, uint64_t repeat) {
    Repeat elements;
    std::vector<std::tuple<uint64_t, uint64_t, Taints>> runs;
    // A stride of 2 ends every run with its block, so that each is whole on both sides.
    for_each_run({nullptr, 2}, width, picked, repeat, [&](uint64_t, uint64_t at, uint64_t bytes) {
        const uint64_t from =
            find(*source.tensor, offset_in(source, repeat, at), bytes, kBlockBytes);
        if (from == 0) return;
        runs.emplace_back(at, bytes, operation_.fetch(from, bytes));
        std::memcpy(&elements[at], pointer_to(from), bytes);
    });
    for (const auto& [at, bytes, taints] : runs) {
        const uint64_t to = find(*target.tensor, offset_in(target, repeat, at), bytes, kBlockBytes);
        if (to == 0) return;
        operation_.write(to, bytes);
        operation_.taint(to, taints);
        std::memcpy(pointer_to(to), &elements[at], bytes);
    }
}

void vector_by_mask(const Step& step, Mask mask, uint32_t repeats, const Strided& to,
                    const Strided& left, const Strided& right) {
    if (!current_core->is_vector()) return;
    Call call(step.name);
    const uint32_t width = std::max(size_of(step.element), size_of(step.source_element));
    const Selection picked = Selection::by_mask(call, mask, repeats, width);
    if (!picked.mask.is_counter)
        return vector_by_repeats(step, picked.mask.words, repeats, to, left, right);

    const uint64_t whole = picked.mask.words[0] / picked.lanes;
    vector_by_repeats(step, picked.lanes, whole, to, left, right);
    TBuffAddr tensors[3];
    Strided rest[] = {to, left, right};
    for (int index = 0; index < 3 && rest[index].tensor; ++index) {
        tensors[index] = *rest[index].tensor;
        tensors[index].bufferAddr += whole * rest[index].repeat_stride * kBlockBytes;
        rest[index].tensor = &tensors[index];
    }
    vector_by_repeats(step, picked.mask.words[0] % picked.lanes, 1, rest[0], rest[1], rest[2]);
}

// A 950 has no use for the register in such a call.
void reset_mask() {
    if (!chip().is_950()) mask_register() = {};
}

}  // namespace shmemtest::model
