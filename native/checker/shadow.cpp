#include "checker/shadow.h"

#include <algorithm>

namespace shmemtest::model {
namespace {

bool same_history(const Cell& left, const Cell& right) {
    return left.write.same_event(right.write) && left.history == right.history &&
           left.taint == right.taint && left.polled == right.polled &&
           std::equal(left.since.begin(), left.since.end(), right.since.begin(), right.since.end(),
                      [](const Access& a, const Access& b) { return a.same_event(b); });
}

}  // namespace

Shadow::Cells::iterator Shadow::cut(Cells::iterator cell, uint64_t address) {
    const auto tail = cells_.emplace_hint(std::next(cell), address, cell->second);
    cell->second.end = address;
    return tail;
}

Shadow::Cells::iterator Shadow::split(uint64_t address) {
    const auto next = cells_.lower_bound(address);
    if (next == cells_.begin() || (next != cells_.end() && next->first == address)) return next;
    const auto previous = std::prev(next);
    return previous->second.end > address ? cut(previous, address) : next;
}

void Shadow::tidy(uint64_t begin, uint64_t end) {
    auto left = cells_.lower_bound(begin);
    if (left != cells_.begin()) --left;
    for (auto right = std::next(left); right != cells_.end() && right->first < end;) {
        if (left->second.end == right->first && same_history(left->second, right->second)) {
            left->second.end = right->second.end;
            if (!left->second.displaced) left->second.displaced = right->second.displaced;
            right = cells_.erase(right);
        } else {
            left = right++;
        }
    }
}

void Shadow::forget(uint64_t begin, uint64_t end) {
    const auto first = split(begin);
    cells_.erase(first, split(end));
}

}  // namespace shmemtest::model
