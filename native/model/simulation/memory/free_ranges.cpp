#include "simulation/memory/free_ranges.h"

namespace shmemtest::model {

std::optional<uint64_t> FreeRanges::take(uint64_t bytes, uint64_t alignment) {
    for (auto range = by_size_.lower_bound({bytes, 0}); range != by_size_.end(); ++range) {
        const auto [size, begin] = *range;
        const uint64_t skipped = -begin & (alignment - 1);
        if (skipped > size - bytes) continue;
        erase(begin, begin + size);
        insert(begin, begin + skipped);
        insert(begin + skipped + bytes, begin + size);
        return begin + skipped;
    }
    return std::nullopt;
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
