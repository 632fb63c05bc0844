#include "ascendc/transpose.h"

#include "ascendc/masked.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;
using AscendC::TransposeType;

constexpr uint32_t kBlocks = 16, kLongestSide = 4095;

// Of each matrix in the data.
Data transposed(const Data& data, uint64_t rows, uint64_t columns, uint32_t width) {
    Data result(data.size());
    for (uint64_t index = 0; index < data.size() / width; ++index) {
        const uint64_t within = index % (rows * columns);
        result.copy((index - within + within % columns * rows + within / columns) * width, data,
                    index * width, width);
    }
    return result;
}

}  // namespace

void vector_transpose(Element element, const TBuffAddr& to, const TBuffAddr& from,
                      const TBuffAddr* work, const AscendC::TransposeParamsExt& shape) {
    const PipeTurn turn(kVector);
    if (!turn || shape.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
    TensorCall call("Transpose");
    const uint32_t width = size_of(element);
    if (shape.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
        if (!require_type(call, element, width == 2)) return;
        const Data square = call.read(from, 0, kBlocks * kBlockBytes);
        if (call) call.write(to, 0, transposed(square, kBlocks, kBlocks, width));
        return;
    }
    const uint64_t channels = shape.cSize, plane = uint64_t{shape.hSize} * shape.wSize;
    if (std::max(channels, plane) > kLongestSide || plane * width % kBlockBytes != 0) {
        return call.fail(
            rule::kBadArgument,
            format("Transpose has %lu channels of %lu elements", channels, plane),
            format("keep both within %u, and make hSize * wSize a multiple of 32 bytes",
                   kLongestSide));
    }
    require_type(call, element, width <= 4);
    const Data data = call.read(from, 0, shape.nSize * channels * plane * width);
    if (!call || data.size() == 0) return;
    // How much of the work space is used depends on the chip; its start is the least.
    if (channels > 1) call.overwrite(*work, kBlockBytes);
    const bool has_channels_first = shape.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    call.write(to, 0,
               has_channels_first ? transposed(data, channels, plane, width)
                                  : transposed(data, plane, channels, width));
}

void vector_transpose_blocks(Element element, const BlockList& to, const BlockList& from,
                             const AscendC::TransDataTo5HDParams& params) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TBuffAddr source;
    TensorCall call("TransDataTo5HD");
    const uint32_t width = size_of(element);
    if (!require_type(call, element, width <= 4)) return;
    // Of bytes, only half of each block takes part.
    const uint32_t bytes = width == 1 ? kBlockBytes / 2 : kBlockBytes;
    const uint32_t from_half = params.srcHighHalf * (kBlockBytes - bytes),
                   to_half = params.dstHighHalf * (kBlockBytes - bytes);
    // A single repeat starts one stride in.
    const uint64_t first = params.repeatTimes == 1;
    for (uint64_t repeat = first; call && repeat < first + params.repeatTimes; ++repeat) {
        Data rows;
        // The blocks count as one source, so that some may be padding.
        for (const TBuffAddr& block : from.blocks)
            rows.append(call.read(source = block,
                                  repeat * params.srcRepStride * kBlockBytes + from_half, bytes));
        const Data columns = transposed(rows, kBlocks, bytes / width, width);
        for (uint32_t index = 0; index < kBlocks; ++index) {
            Data block;
            block.append(columns, index * bytes, bytes);
            call.write(to.blocks[index], repeat * params.dstRepStride * kBlockBytes + to_half,
                       block);
        }
    }
}

}  // namespace shmemtest::model
