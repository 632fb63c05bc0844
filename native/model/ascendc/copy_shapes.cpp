#include "ascendc/copy_shapes.h"

#include <cstring>

#include "ascendc/copy.h"
#include "ascendc/copy_modes.h"
#include "ascendc/formulas.h"
#include "ascendc/strides.h"

namespace shmemtest::model {
namespace {

using AscendC::SliceInfo;
using AscendC::TBuffAddr;

// The element at which each slice starts, or nothing if there are more than UB could hold.
std::vector<uint64_t> starts_of(const SliceInfo* slices, uint32_t dimensions, uint32_t width) {
    std::vector<uint64_t> starts = {0};
    uint64_t pitch = 1;
    for (uint32_t axis = 0; axis < dimensions; pitch *= slices[axis++].shapeValue) {
        const SliceInfo& slice = slices[axis];
        const uint64_t length =
            axis == 0 ? std::max<uint64_t>(slice.burstLen * kBlockBytes / width, 1) : 1;
        std::vector<uint64_t> more;
        for (uint64_t at = slice.startIndex; at + length - 1 <= slice.endIndex;
             at += length + slice.stride) {
            for (const uint64_t start : starts) more.push_back(start + at * pitch);
            if (more.size() * kBlockBytes > chip().ub_bytes) return {};
        }
        starts = std::move(more);
    }
    return starts;
}

// Elements that lie side by side on both sides. The source is null for constant padding.
struct Stretch {
    uint64_t to;
    uint64_t from;
    uint64_t bytes;
};

}  // namespace

void copy_slices(bool inwards, uint32_t width, const TBuffAddr& local, void* global,
                 const SliceInfo* to, const SliceInfo* from, uint32_t dimensions) {
    Call call("DataCopy");
    const bool is_known = dimensions >= 1 && dimensions <= AscendC::K_MAX_DIM;
    const auto targets = is_known ? starts_of(to, dimensions, width) : std::vector<uint64_t>();
    const auto sources = is_known ? starts_of(from, dimensions, width) : targets;
    if (targets.empty() || targets.size() != sources.size() || to->burstLen != from->burstLen) {
        return call.fail(rule::kBadArgument,
                         format("DataCopy has %zu slices in its source and %zu in its target",
                                sources.size(), targets.size()),
                         "give both sides 1 to 8 dimensions, one burstLen and as many slices, "
                         "which must fit in UB");
    }
    const CopyShape shape{true, width, 1, to->burstLen * kBlockBytes, 0, 0};
    for (size_t index = 0; index < targets.size(); ++index) {
        TBuffAddr tensor = local;
        tensor.bufferAddr += (inwards ? targets : sources)[index] * width;
        uint8_t* place =
            static_cast<uint8_t*>(global) + (inwards ? sources : targets)[index] * width;
        inwards ? copy_in(tensor, place, shape) : copy_out(place, tensor, shape);
    }
}

void copy_dimensions(uint32_t width, const TBuffAddr& tensor, const void* source,
                     const Dimension* dimensions, uint32_t count, const void* padding) {
    UnitCall call("DataCopy");
    if (!call.core().is_vector() || !call.needs_950("DataCopy with NdDmaParams", "use DataCopyPad"))
        return;
    const auto length_of = [](const Dimension& axis) {
        return uint64_t{axis.left_padding} + axis.size + axis.right_padding;
    };
    uint64_t elements = 1, target_extent = 1, source_extent = 1;
    std::vector<Stride> strides;
    for (const Dimension* axis = dimensions; axis != dimensions + count; ++axis) {
        if (axis->size == 0) return;
        elements = std::min<uint64_t>(elements * length_of(*axis), chip().ub_bytes + 1);
        target_extent += (length_of(*axis) - 1) * axis->target_stride;
        source_extent += (axis->size - 1) * axis->source_stride;
        strides.push_back(
            {"loopDstStride", length_of(*axis), uint64_t{axis->target_stride} * width});
    }
    const uint64_t target = check_local(call, tensor, std::max(elements, target_extent) * width);
    if (!call.check_global(address_of(source), source_extent * width, "reads") || target == 0)
        return;
    check_pieces_apart(call, width, strides);

    const PipeTurn turn(kMte2);
    if (!turn) return;
    std::vector<Stretch> stretches;
    for (uint64_t element = 0; element < elements; ++element) {
        Stretch next{target, address_of(source), width};
        bool is_padding = false;
        uint64_t rest = element;
        for (const Dimension* axis = dimensions; axis != dimensions + count;
             rest /= length_of(*axis++)) {
            const int64_t place = rest % length_of(*axis), index = place - axis->left_padding;
            const int64_t nearest = std::clamp<int64_t>(index, 0, axis->size - 1);
            next.to += place * axis->target_stride * width;
            next.from += nearest * axis->source_stride * width;
            is_padding |= nearest != index;
        }
        if (is_padding && padding) next.from = 0;
        Stretch* last = stretches.empty() ? nullptr : &stretches.back();
        const bool continues =
            last && last->to + last->bytes == next.to &&
            (last->from == 0 ? next.from == 0 : last->from + last->bytes == next.from);
        continues ? void(last->bytes += width) : stretches.push_back(next);
    }
    Operation operation(call, kMte2);
    for (const auto& [to, from, bytes] : stretches) {
        from ? operation.copy(to, from, bytes) : operation.write(to, bytes);
        for (uint64_t done = 0; done < bytes; done += width)
            std::memcpy(pointer_to(to + done), from ? pointer_to(from + done) : padding, width);
    }
}

// The vendor's library makes it of padded copies, one for each 16 columns.
void copy_fractals_out(void* target, const TBuffAddr& source, uint32_t width,
                       const AscendC::Nz2NdParamsFull& params) {
    constexpr uint32_t kSide = 16, kMostRows = 4095;
    if (params.dValue % kSide != 0 || (params.nValue > 1 && params.dstDStride < params.dValue)) {
        return Call("DataCopy")
            .fail(rule::kBadArgument,
                  format("DataCopy makes rows of %u elements that lie %u apart", params.dValue,
                         params.dstDStride),
                  "make dValue a multiple of 16, and dstDStride at least as large");
    }
    const int64_t gap = (int64_t{params.dstDStride} - kSide) * width;
    for (uint64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (uint64_t column = 0; column < params.dValue; column += kSide) {
            for (uint32_t row = 0; row < params.nValue; row += kMostRows) {
                TBuffAddr panel = source;
                panel.bufferAddr += (matrix * params.srcNdMatrixStride * kSide * kSide +
                                     column * params.srcNStride + row * kSide) *
                                    width;
                const uint64_t first =
                    matrix * params.dstNdMatrixStride + row * params.dstDStride + column;
                copy_out(
                    static_cast<uint8_t*>(target) + first * width, panel,
                    {true, width, std::min(params.nValue - row, kMostRows), kSide * width, 0, gap});
            }
        }
    }
}

// The model's copies always see memory as it is, so only the chip is checked.
void flush_dimensions_cache() {
    UnitCall call("NdDmaDci");
    require_950(call);
}

void set_loop_mode(AscendC::DataCopyMVType way, const AscendC::LoopModeParams* params) {
    UnitCall call(params ? "SetLoopModePara" : "ResetLoopModePara");
    if (require_950(call))
        call.core().part<CopyModes>().loops[static_cast<int>(way)] =
            params ? *params : CopyModes::kOnce;
}

void set_pad_value(const void* value, uint32_t width) {
    std::memcpy(&current_core->part<CopyModes>().pad_value.emplace(0), value, width);
}

}  // namespace shmemtest::model
