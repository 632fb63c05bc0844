// DataCopy and DataCopyPad. The bytes move at once; the checker judges the order.
#include <cstring>

#include "ascendc/atomics.h"
#include "ascendc/copy.h"
#include "ascendc/copy_modes.h"
#include "ascendc/queues.h"
#include "ascendc/unit_call.h"
#include "simulation/call.h"
#include "simulation/faults.h"
#include "simulation/memory/memory.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

constexpr uint64_t kUnit = 32;

constexpr uint32_t kMaxBlocks = 4095;
constexpr uint64_t kMaxBlockBytes = (1 << 21) - 1;

uint64_t whole_units(uint64_t bytes) { return (bytes + kUnit - 1) / kUnit * kUnit; }

TBuffAddr moved_on(TBuffAddr tensor, uint64_t bytes) {
    tensor.bufferAddr += bytes;
    return tensor;
}

// Equally spaced blocks of one side of a copy.
struct Blocks {
    uint64_t extent() const { return (count - 1) * (bytes + gap) + bytes; }
    uint64_t start(uint64_t index) const { return address + index * (bytes + gap); }

    template <class Record>
    void record(Record record) const {
        if (!checking()) return;
        if (gap == 0) return record(address, extent());
        for (uint64_t index = 0; index < count; ++index) record(start(index), bytes);
    }

    uint64_t count;
    uint64_t bytes;
    int64_t gap;
    uint64_t address = 0;
    uint16_t traits = 0;
};

// Returns the bytes in each block, or 0 when the call moves nothing.
uint64_t check_shape(Call& call, const TBuffAddr& tensor, const CopyShape& shape) {
    Core& core = call.core();
    // Both kinds of core run the same source, and each skips the copies meant for the other.
    if (core.is_vector() != (store_of(AscendC::TPosition(tensor.logicPos)) == Store::kUb)) return 0;
    const uint32_t max_blocks = shape.padded ? chip().max_pad_block_count : kMaxBlocks;
    if (shape.blocks > max_blocks) {
        call.fail(rule::kCopyLimit,
                  format("%s has a blockCount of %u; the %s takes %u", call.name, shape.blocks,
                         chip().name.c_str(), max_blocks),
                  "split it into several copies");
    }
    if (shape.block_bytes > kMaxBlockBytes) {
        call.fail(rule::kCopyLimit,
                  format("%s has blocks of %lu bytes; the limit is %lu", call.name,
                         shape.block_bytes, kMaxBlockBytes),
                  "split it into several copies");
        return 0;
    }
    if (shape.is_compact && !chip().is_950()) {
        call.fail(rule::kApiMissing,
                  format("the %s has no PaddingMode::Compact", chip().name.c_str()),
                  "copy the blocks as one, or let each be padded");
    }
    const uint64_t dropped = shape.padded ? 0 : shape.block_bytes % kUnit;
    if (dropped != 0) {
        call.fail(rule::kMisaligned,
                  format("DataCopy rounds %lu bytes down to %lu and drops the rest",
                         shape.block_bytes, shape.block_bytes - dropped),
                  "use DataCopyPad for a length that is not a multiple of 32 bytes");
    }
    return shape.blocks == 0 ? 0 : shape.block_bytes - dropped;
}

void check_alignment(Call& call, const Blocks& blocks, const CopyShape& shape, const char* verb) {
    if (blocks.address % shape.element_bytes != 0) {
        call.fail(rule::kMisaligned,
                  format("%s %s %s, which is not aligned to its %u-byte elements", call.name, verb,
                         describe_bytes(blocks.address, blocks.bytes).c_str(), shape.element_bytes),
                  "correct the offset, or copy as uint8_t");
    }
}

uint16_t local_traits(const CopyShape& shape) {
    return shape.origin == CopyShape::kThroughDefaultUb ? Access::kScratch : 0;
}

// Returns what the bytes carry, by their offsets from the target's start.
Taints record(Operation& operation, const Blocks& to, const Blocks& from, uint64_t distance = 0,
              uint64_t indent = 0) {
    Taints carried;
    uint64_t done = 0;
    from.record([&](uint64_t at, uint64_t length) {
        for (const TaintedRun& run : operation.fetch(at, length, from.traits)) {
            for (uint64_t next = done + run.offset, end = next + run.bytes; next < end;) {
                const uint64_t within = next % from.bytes;
                const uint64_t bytes = std::min(end - next, from.bytes - within);
                const uint64_t start = to.start(next / from.bytes) - to.address;
                carried.push_back({start + indent + within, bytes, run.taint});
                next += bytes;
            }
        }
        done += length;
    });
    const uint16_t traits = to.traits | (to.count > 1 && to.gap != 0 ? Access::kStrided : 0);
    to.record([&](uint64_t at, uint64_t length) { operation.write(at, length, traits, distance); });
    operation.taint(to.address, carried);
    return carried;
}

// A kernel that loads bytes and stores them in a peer's heap has made a put by hand.
void log_put_by_hand(Call& call, uint64_t to, uint64_t from, uint64_t bytes) {
    const int slot = layout::slot_of(to);
    if (slot == process.slot) return;
    const uint64_t own = to - layout::heap_of(slot) + layout::heap_of(process.slot);
    call.core().local_shadow.look(from, from + bytes, [&](uint64_t begin, const Cell& cell) {
        if (cell.write.stamp.actor.pipe() != kMte2 || cell.write.signal_value == 0) return;
        begin = std::max(begin, from);
        log_put(call, pointer_to(own + begin - from), pointer_to(begin + cell.write.signal_value),
                std::min(cell.end, from + bytes) - begin, rank_of(slot));
    });
}

void move(const Blocks& to, const Blocks& from, uint64_t bytes, uint64_t indent = 0) {
    for (uint64_t index = 0; index < to.count; ++index) {
        carry(to.start(index) + indent, from.start(index), bytes, 0);
    }
}

void pad(uint64_t begin, uint64_t end, const void* value, uint32_t element_bytes) {
    if (value == nullptr) {
        std::memset(pointer_to(begin), 0xff, end - begin);
        return;
    }
    for (; begin + element_bytes <= end; begin += element_bytes)
        std::memcpy(pointer_to(begin), value, element_bytes);
}

const char* name_of(const CopyShape& shape) { return shape.padded ? "DataCopyPad" : "DataCopy"; }

void load_blocks(const TBuffAddr& tensor, const void* source, const CopyShape& shape,
                 const Padding& padding) {
    Call call(name_of(shape));
    const uint64_t bytes = check_shape(call, tensor, shape);
    if (bytes == 0) return;
    if (std::max(padding.left_bytes, padding.right_bytes) > kUnit) {
        return call.fail(rule::kCopyLimit, "DataCopyPad pads each side by at most 32 bytes",
                         "pad less");
    }
    const Blocks from{shape.blocks, bytes, shape.source_gap, address_of(source)};
    Blocks to{shape.blocks, whole_units(padding.left_bytes + bytes + padding.right_bytes),
              shape.target_gap};
    if (shape.is_compact) to = {shape.blocks, bytes, 0};
    call.core().count_step(from.address, bytes);
    to.address = check_local(call, tensor, whole_units(to.extent()));
    to.traits = local_traits(shape);
    check_alignment(call, from, shape, "reads");
    if (!check_global_source(call, from.address, from.extent()) || to.address == 0) return;

    uint64_t given = 0;
    if (padding.value)
        std::memcpy(&given, padding.value, std::min<size_t>(shape.element_bytes, sizeof given));
    on_pipe(call, kMte2, [=](Call& call) {
        const void* padding_value = padding.value ? &given : nullptr;
        Operation operation(call, kMte2);
        const bool is_one_run =
            to.count == 1 || (to.gap == 0 && from.gap == 0 && to.bytes == bytes);
        record(operation, to, from, is_one_run ? from.address - to.address - padding.left_bytes : 0,
               padding.left_bytes);
        move(to, from, bytes, padding.left_bytes);
        if (shape.is_compact) {
            const uint64_t end = to.address + to.extent();
            operation.write(end, whole_units(end) - end);
            return pad(end, whole_units(end), padding_value, shape.element_bytes);
        }
        const bool asked_to_pad =
            padding.left_bytes + padding.right_bytes > 0 || (padding_value && chip().is_950());
        for (uint64_t index = 0; index < to.count && to.bytes > bytes; ++index) {
            const uint64_t start = to.start(index);
            // Unasked, the chip fills the last unit with the block's first element.
            const void* value = asked_to_pad                  ? padding_value
                                : bytes < shape.element_bytes ? nullptr
                                                              : pointer_to(start);
            pad(start, start + padding.left_bytes, value, shape.element_bytes);
            pad(start + padding.left_bytes + bytes, start + to.bytes, value, shape.element_bytes);
        }
    });
}

void store_blocks(void* target, const TBuffAddr& tensor, const CopyShape& shape) {
    Call call(name_of(shape));
    const uint64_t bytes = check_shape(call, tensor, shape);
    if (bytes == 0) return;
    const std::optional<Atomic> atomic = call.core().part<AtomicCopies>().kind;
    const Blocks to{shape.blocks, bytes, shape.target_gap, address_of(target),
                    static_cast<uint16_t>(atomic ? Access::kAtomic : 0)};
    Blocks from{shape.blocks, bytes,
                shape.source_gap + static_cast<int64_t>(whole_units(bytes) - bytes)};
    if (shape.is_compact) from.gap = 0;
    call.core().count_step();
    from.address = check_local(call, tensor, from.extent());
    from.traits = local_traits(shape);
    check_alignment(call, to, shape, "writes");
    if (!call.check_global(to.address, to.extent(), "writes") || from.address == 0) return;

    on_pipe(call, kMte3, [=](Call& call) {
        Operation operation(call, kMte3);
        const Taints carried = record(operation, to, from);
        if (!layout::is_heap(to.address)) {
            const bool is_exact = shape.padded && shape.origin == CopyShape::kByKernel;
            require_defined_result(carried, to.address, is_exact ? 1 : kUnit, operation.access());
        }
        if (settings().log_puts && checking() && shape.origin == CopyShape::kByKernel) {
            for (uint64_t index = 0; index < to.count; ++index)
                log_put_by_hand(call, to.start(index), from.start(index), bytes);
        }
        if (atomic) {
            for (uint64_t index = 0; index < to.count; ++index)
                apply_atomic_copy(*atomic, to.start(index), from.start(index), bytes);
        } else if (to.count == 1 && bytes > kUnitBytes) {
            const auto target = allocation_near(to.address);
            carry(to.address, from.address, bytes, target ? target->bytes : 0);
        } else {
            move(to, from, bytes);
        }
        announce_write(to.address);
    });
}

}  // namespace

void copy_in(const TBuffAddr& tensor, const void* source, const CopyShape& shape,
             const Padding& given) {
    const CopyModes& modes = current_core->part<CopyModes>();
    Padding padding = shape.is_compact ? Padding{0, 0, given.value} : given;
    if (padding.value == nullptr && modes.pad_value) padding.value = &*modes.pad_value;
    modes.loop(AscendC::DataCopyMVType::OUT_TO_UB, [&](uint64_t to, uint64_t from) {
        load_blocks(moved_on(tensor, to), pointer_to(address_of(source) + from), shape, padding);
    });
}

void copy_out(void* target, const TBuffAddr& tensor, const CopyShape& shape) {
    current_core->part<CopyModes>().loop(
        AscendC::DataCopyMVType::UB_TO_OUT, [&](uint64_t to, uint64_t from) {
            store_blocks(pointer_to(address_of(target) + to), moved_on(tensor, from), shape);
        });
}

void copy_across(const TBuffAddr& target, const TBuffAddr& source, const CopyShape& shape) {
    Call call(name_of(shape));
    const uint64_t bytes = check_shape(call, source, shape);
    if (bytes == 0) return;
    Blocks to{shape.blocks, bytes, shape.target_gap};
    Blocks from{shape.blocks, bytes, shape.source_gap};
    call.core().count_step();
    to.address = check_local(call, target, to.extent());
    from.address = check_local(call, source, from.extent());
    if (to.address == 0 || from.address == 0) return;
    on_pipe(call, kVector, [=](Call& call) {
        Operation operation(call, kVector);
        record(operation, to, from);
        move(to, from, bytes);
    });
}

}  // namespace shmemtest::model
