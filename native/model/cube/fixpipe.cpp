// The way out: L0C to rows in global memory, on the FIX pipe.
#include <algorithm>
#include <cstring>

#include "ascendc/atomics.h"
#include "ascendc/numbers.h"
#include "cube/cube_call.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kMaxColumns = 4095;
constexpr uint64_t kMaxRowsV220 = 8192;

bool check_params(CubeCall& call, Element element, const FixpipeFields& params, bool arch_3510) {
    if (arch_3510 && !call.needs_950("FixpipeParamsArch3510", "use FixpipeParamsV220"))
        return false;
    static constexpr const char* kModeNames[] = {"NoQuant", "F322F16", "F322BF16"};
    const QuantMode_t needed = element == Element::kFloat  ? NoQuant
                               : element == Element::kHalf ? F322F16
                                                           : F322BF16;
    if (params.quantPre != needed) {
        call.fail(
            rule::kUnsupportedType,
            format("Fixpipe writes %s, which its quantPre does not produce", name_of(element)),
            format("set quantPre to QuantMode_t::%s", kModeNames[needed]));
        return false;
    }
    return call.within("nSize", params.nSize, kMaxColumns) &&
           (arch_3510 || call.within("mSize", params.mSize, kMaxRowsV220));
}

void read_panels(CubeCall& call, Operation& operation, const Runs& panels, uint64_t columns) {
    for (uint64_t panel = 0; checking() && panel < panels.count; ++panel) {
        const uint64_t used =
            std::min(kFractalRows, columns - panel * kFractalRows) * sizeof(float);
        for (const Hole& hole : call.read_padded(operation, panels.start(panel), panels.bytes)) {
            const uint64_t in_row = hole.offset % kResultRowBytes;
            if (in_row >= used && in_row + hole.bytes <= kResultRowBytes) continue;
            call.fail(
                rule::kUnwrittenOperand,
                format("Fixpipe stores %s, which no Mmad computed from loaded operands",
                       call.core()
                           .describe_local(panels.start(panel) + hole.offset, hole.bytes)
                           .c_str()),
                "check mSize, nSize and srcStride against the rows and columns that were loaded");
            break;
        }
    }
}

}  // namespace

void fixpipe(void* target, Element element, const AscendC::TBuffAddr& tensor,
             const FixpipeFields& params, uint16_t matrices, bool arch_3510) {
    CubeCall call("Fixpipe");
    const uint64_t rows = params.mSize, columns = params.nSize;
    if (call.is_skipped() || rows * columns * matrices == 0) return;
    refuse_if(matrices > 1, "Fixpipe with several matrices");
    refuse_if(params.quantPre > F322BF16 || params.isChannelSplit,
              "a Fixpipe that quantises or splits channels");
    if (!check_params(call, element, params, arch_3510)) return;
    const uint64_t size = size_of(element);
    const Runs to{rows, columns * size, params.dstStride * size, address_of(target)};
    Runs panels{units_for(columns, kFractalRows), rows * kResultRowBytes,
                params.srcStride * kResultRowBytes};
    panels.address = call.locate(tensor, Store::kL0C, panels.extent(), kResultRowBytes);
    if (!call.check_global(to.address, to.extent(), "writes") || panels.address == 0) return;

    await_unit_flags(call, kFix, panels, params.unitFlag);
    const std::optional<Atomic>& atomic = call.core().part<AtomicCopies>().kind;
    Operation operation(call, kFix, atomic ? Access::kAtomic : 0);
    read_panels(call, operation, panels, columns);
    to.write(operation);
    std::vector<uint8_t> addend(atomic ? to.bytes : 0);
    std::vector<float> line(panels.count * kFractalRows);
    for (uint64_t row = 0; row < rows; ++row) {
        for (uint64_t panel = 0; panel < panels.count; ++panel) {
            std::memcpy(&line[panel * kFractalRows],
                        pointer_to(panels.start(panel) + row * kResultRowBytes), kResultRowBytes);
        }
        if (params.reluEn) {
            for (float& value : line) value = std::max(value, 0.0f);
        }
        uint8_t* result = atomic ? addend.data() : pointer_to(to.start(row));
        if (element == Element::kFloat) {
            std::memcpy(result, line.data(), to.bytes);
        } else {
            convert(element, result, Element::kFloat, line.data(), columns,
                    AscendC::RoundMode::CAST_RINT);
        }
        if (atomic) apply_atomic_copy(*atomic, to.start(row), address_of(result), to.bytes);
    }
    hand_over_unit_flags(call, kFix, panels, params.unitFlag);
    announce_write(to.address);
}

}  // namespace shmemtest::model
