#include "simulation/memory/free_ranges.h"

namespace shmemtest::model {

namespace {

constexpr int kMostMisfitsTried = 64;

}  // namespace

std::optional<uint64_t> FreeRanges::take(uint64_t bytes, uint64_t alignment) {
    const auto skipped = [&](auto range) { return -range->second & (alignment - 1); };
    auto range = by_size_.lower_bound({bytes, 0});
    for (int tried = 1; range != by_size_.end() && skipped(range) > range->first - bytes; ++tried) {
        // Every aligned block may have left a gap that is long enough, but wrongly placed.
        const auto sure = tried == kMostMisfitsTried && alignment - 1 <= UINT64_MAX - bytes
                              ? by_size_.lower_bound({bytes + alignment - 1, 0})
                              : by_size_.end();
        range = sure != by_size_.end() ? sure : std::next(range);
    }
    if (range == by_size_.end()) return std::nullopt;
    const auto [size, begin] = *range;
    const uint64_t taken = begin + skipped(range);
    erase(begin, begin + size);
    insert(begin, taken);
    insert(taken + bytes, begin + size);
    return taken;
}

void FreeRanges::give(uint64_t begin, uint64_t end) {
    if (const auto after = ends_.find(end); after != ends_.end()) {
        end = after->second;
        erase(after->first, end);
    }
    if (auto before = ends_.lower_bound(begin);
        before != ends_.begin() && (--before)->second == begin) {
        begin = before->first;
        erase(begin, before->second);
    }
    insert(begin, end);
}

void FreeRanges::insert(uint64_t begin, uint64_t end) {
    if (begin == end) return;
    ends_[begin] = end;
    by_size_.emplace(end - begin, begin);
}

void FreeRanges::erase(uint64_t begin, uint64_t end) {
    ends_.erase(begin);
    by_size_.erase({end - begin, begin});
}

}  // namespace shmemtest::model
