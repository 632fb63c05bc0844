// The slots that have a core waiting on a word of one heap. Needs no lock.
#pragma once

#include <algorithm>
#include <atomic>

#include "simulation/protocol.h"

namespace shmemtest::model {

class Watchers {
public:
    void add(int slot) { words_[slot / 64] |= bit_of(slot); }
    void remove(int slot) { words_[slot / 64] &= ~bit_of(slot); }

    bool empty() const {
        return std::all_of(words_, words_ + kWords, [](uint64_t word) { return word == 0; });
    }

    template <class Act>
    void for_each(Act act) const {
        for (int word = 0; word < kWords; ++word) {
            for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1)
                act(64 * word + __builtin_ctzll(bits));
        }
    }

private:
    static constexpr int kWords = (layout::kSlots + 63) / 64;
    static uint64_t bit_of(int slot) { return uint64_t{1} << slot % 64; }

    std::atomic<uint64_t> words_[kWords] = {};
};

}  // namespace shmemtest::model
