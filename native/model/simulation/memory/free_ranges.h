// The unused parts of a range of addresses, handed out by best fit.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace shmemtest::model {

class FreeRanges {
public:
    // The alignment is a power of two.
    std::optional<uint64_t> take(uint64_t bytes, uint64_t alignment);
    void give(uint64_t begin, uint64_t end);
    uint64_t largest() const { return by_size_.empty() ? 0 : by_size_.rbegin()->first; }

private:
    void insert(uint64_t begin, uint64_t end);
    void erase(uint64_t begin, uint64_t end);

    std::map<uint64_t, uint64_t> ends_;
    std::set<std::pair<uint64_t, uint64_t>> by_size_;
};

}  // namespace shmemtest::model
