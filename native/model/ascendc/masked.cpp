#include "ascendc/masked.h"

#include <cstring>

#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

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
    const bool is_dense = operand.block_stride == 1;
    for (uint32_t begin = 0, end; begin < picked.lanes; begin = end) {
        end = begin + 1;
        if (!picked.has(repeat, begin)) continue;
        while (end < picked.lanes && picked.has(repeat, end) &&
               (is_dense || offset_of(end) == offset_of(end - 1) + width))
            ++end;
        act(offset_of(begin), begin * width, (end - begin) * width);
    }
}

}  // namespace

MaskRegister& mask_register() {
    struct Held : CorePart {
        MaskRegister mask;
    };
    return current_core->part<Held>().mask;
}

// Calls change the mask too, so these two take their turn among them.
void set_mask_mode(bool is_counter) {
    const PipeTurn turn(kVector);
    if (turn) mask_register().is_counter = is_counter;
}

void set_mask_words(uint64_t high, uint64_t low) {
    const PipeTurn turn(kVector);
    if (!turn) return;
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

TensorCall::~TensorCall() {
    for (const Source& source : sources_) {
        if (!source.has_written_bytes)
            require_defined({{0, source.bytes, {}}}, source.address, operation_.access());
    }
}

uint64_t TensorCall::find(const TBuffAddr& tensor, uint64_t offset, uint64_t bytes,
                          uint32_t alignment) {
    if (!usable_ || bytes == 0) return 0;
    const uint64_t start = check_local(*this, tensor, offset + bytes, alignment);
    usable_ = start != 0;
    return usable_ ? start + offset : 0;
}

void TensorCall::load(Data& to, uint64_t at, const TBuffAddr& tensor, uint64_t address,
                      uint64_t bytes) {
    if (checking()) {
        bool is_written = false;
        core().local_shadow.look(address, address + bytes,
                                 [&](uint64_t, const Cell& cell) { is_written |= cell.written(); });
        auto source = std::find_if(sources_.begin(), sources_.end(),
                                   [&](const Source& seen) { return seen.tensor == &tensor; });
        if (source == sources_.end())
            source = sources_.insert(source, {&tensor, address, bytes, false});
        source->has_written_bytes |= is_written;
        if (is_written) {
            marks.apply(to, at, operation_.fetch(address, bytes));
        } else {
            poison_unwritten(core().local_shadow, address, bytes);
            to.mark(at, bytes, marks.unwritten(*this));
        }
    }
    std::memcpy(&to[at], pointer_to(address), bytes);
}

void TensorCall::store(uint64_t address, const Data& from, uint64_t at, uint64_t bytes) {
    operation_.write(address, bytes);
    operation_.taint(address, marks.taints(from, at, bytes));
    std::memcpy(pointer_to(address), &from[at], bytes);
}

Data TensorCall::read(const TBuffAddr& tensor, uint64_t offset, uint64_t bytes,
                      uint32_t alignment) {
    const uint64_t address = find(tensor, offset, bytes, alignment);
    if (address == 0) return Data(std::min(bytes, kRepeatBytes));
    Data data(bytes);
    load(data, 0, tensor, address, bytes);
    return data;
}

void TensorCall::write(const TBuffAddr& tensor, uint64_t offset, const Data& data,
                       uint32_t alignment) {
    if (const uint64_t address = find(tensor, offset, data.size(), alignment))
        store(address, data, 0, data.size());
}

Data TensorCall::read(const Strided& source, uint32_t width, const Selection& picked,
                      uint64_t repeat) {
    Data elements(picked.lanes * width);
    for_each_run(source, width, picked, repeat, [&](uint64_t offset, uint64_t at, uint64_t bytes) {
        if (const uint64_t address = find(*source.tensor, offset, bytes, kBlockBytes))
            load(elements, at, *source.tensor, address, bytes);
    });
    return elements;
}

void TensorCall::write(const Strided& target, uint32_t width, const Selection& picked,
                       uint64_t repeat, const Data& elements) {
    for_each_run(target, width, picked, repeat, [&](uint64_t offset, uint64_t at, uint64_t bytes) {
        if (const uint64_t address = find(*target.tensor, offset, bytes, kBlockBytes))
            store(address, elements, at, bytes);
    });
}

void TensorCall::overwrite(const TBuffAddr& scratch, uint64_t bytes) {
    const uint64_t address = find(scratch, 0, bytes, kBlockBytes);
    if (address == 0) return;
    operation_.write(address, bytes);
    std::memset(pointer_to(address), kPoisonByte, bytes);
    if (!checking()) return;
    Taint taint{site(), clock().core()};
    taint.is_scratch = true;
    operation_.taint(address, {{0, bytes, Shared<Taint>(taint)}});
}

Data TensorCall::scalars(const Step& step, uint32_t lanes) {
    const uint32_t width = size_of(step.source_element);
    Data one(width), all;
    if (step.scalar_tensor) {
        one = read(*step.scalar_tensor, 0, width, width);
        marks.require_defined(*this, marks.of(one, 0, width), "its scalar");
    } else {
        std::memcpy(&one[0], step.scalar, width);
    }
    while (lanes-- > 0) all.append(one);
    return all;
}

// A 950 has no use for the register in such a call.
void reset_mask() {
    const PipeTurn turn(kVector);
    if (turn && !chip().is_950()) mask_register() = {};
}

}  // namespace shmemtest::model
