#include "checker/shadow.h"

#include <algorithm>

namespace shmemtest::model {
namespace {

bool same_history(const Cell& left, const Cell& right) {
    // From the newest, since cells that were cut from one share all that came before.
    const SharedVector<Access>& one = left.since.all;
    const SharedVector<Access>& other = right.since.all;
    return left.history == right.history && left.write.same_event(right.write) &&
           left.taint == right.taint && left.polled == right.polled &&
           std::equal(one.rbegin(), one.rend(), other.rbegin(), other.rend(),
                      [](const Access& a, const Access& b) { return a.same_event(b); });
}

// Returns false, and changes nothing, if one list cannot stand for both.
bool merge_displaced(Cell& left, const Cell& right) {
    if (!left.displaced) left.displaced = right.displaced;
    if (!right.displaced || left.displaced == right.displaced) return true;
    const auto goes_on = [](const Displaced& one, const Displaced& other) {
        return one.access.same_event(other.access) && one.raced_with == other.raced_with &&
               one.begin <= other.end && other.begin <= one.end;
    };
    const SharedVector<Displaced>& others = *right.displaced;
    if (!std::equal(left.displaced->begin(), left.displaced->end(), others.begin(), others.end(),
                    goes_on))
        return false;
    SharedVector<Displaced> both = *left.displaced;
    for (size_t index = 0; index < both.size(); ++index) {
        both[index].begin = std::min(both[index].begin, others[index].begin);
        both[index].end = std::max(both[index].end, others[index].end);
    }
    left.displaced = Shared<SharedVector<Displaced>>(std::move(both));
    return true;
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
    if (cells_.empty()) return;
    auto left = cells_.lower_bound(begin);
    if (left != cells_.begin()) --left;
    for (auto right = std::next(left); right != cells_.end() && right->first < end;) {
        if (left->second.end == right->first && same_history(left->second, right->second) &&
            merge_displaced(left->second, right->second)) {
            left->second.end = right->second.end;
            left->second.displaced_by_race |= right->second.displaced_by_race;
            left->second.since.has_idle_atomic |= right->second.since.has_idle_atomic;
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
