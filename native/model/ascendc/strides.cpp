#include "ascendc/strides.h"

#include <algorithm>

namespace shmemtest::model {
namespace {

// Loops may interleave without touching, so only a list of the pieces decides.
bool pieces_collide(uint64_t piece_bytes, const Stride* first, const Stride* end, uint64_t extent) {
    std::vector<uint64_t> starts = {0};
    for (const Stride* stride = first; stride != end; ++stride) {
        const size_t inner = starts.size();
        if (stride->count > extent / piece_bytes / inner) return true;
        for (uint64_t index = 1; index < stride->count; ++index) {
            for (size_t piece = 0; piece < inner; ++piece)
                starts.push_back(starts[piece] + index * stride->pitch);
        }
    }
    std::sort(starts.begin(), starts.end());
    const auto collide = [=](uint64_t start, uint64_t next) { return next - start < piece_bytes; };
    return std::adjacent_find(starts.begin(), starts.end(), collide) != starts.end();
}

}  // namespace

void check_pieces_apart(Call& call, uint64_t piece_bytes, std::vector<Stride> strides) {
    std::sort(strides.begin(), strides.end(),
              [](const Stride& a, const Stride& b) { return a.pitch < b.pitch; });
    uint64_t extent = piece_bytes;
    for (const Stride& stride : strides) {
        const bool clears_inner_loops = stride.count == 1 || stride.pitch >= extent;
        extent += (stride.count - 1) * stride.pitch;
        if (clears_inner_loops || !pieces_collide(piece_bytes, strides.data(), &stride + 1, extent))
            continue;
        return call.fail(
            rule::kBadArgument,
            format("%s writes some bytes twice, in no defined order: its %s comes to %lu bytes",
                   call.name, stride.field, stride.pitch),
            "use strides that keep the pieces apart, or move less");
    }
}

}  // namespace shmemtest::model
