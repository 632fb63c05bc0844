// Notices that a core keeps reading the same bytes, so that it can stand back for whoever is to
// write them, and so that polling does not count as progress.
#pragma once

#include <array>
#include <cstdint>

namespace shmemtest::model {

class Looping {
public:
    void restart();
    // Returns whether the core should stand back before this read.
    bool note_read(uint64_t address, bool has_worked_since_last_read);
    void note_write(uint64_t address);
    // Something that the core has read has changed.
    void note_news() {
        ++epoch_;
        fruitless_pauses_ = 0;
        is_polling_ = false;
    }
    // Whether it has touched anything new since this was last asked.
    bool take_novelty();

private:
    struct Entry {
        uint64_t key = 0;
        uint32_t epoch = 0;
        uint32_t repeats = 0;
    };

    // Returns null, and makes an entry, for a key that is not among the recent ones.
    Entry* find(uint64_t key);

    std::array<std::array<Entry, 2>, 509> recent_;
    uint32_t epoch_ = 0;
    uint32_t fruitless_pauses_ = 0;
    bool is_polling_ = false;
    bool has_novelty_ = false;
};

}  // namespace shmemtest::model
