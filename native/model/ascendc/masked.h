// One vector instruction whose elements a mask picks, a repeat at a time.
#pragma once

#include <array>

#include "ascendc/formulas.h"

namespace shmemtest::model {

constexpr uint64_t kBlockBytes = 32;

// Which elements a vector call works on. As a counter, the first word is how many in all.
struct MaskRegister {
    bool is_counter = false;
    uint64_t words[2] = {~uint64_t{0}, ~uint64_t{0}};
};

// Which elements of which repeats take part.
struct Selection {
    // The first `count` elements, as the forms with a count take them.
    static Selection first(uint64_t count, uint32_t width);
    // Puts the call's mask in the register, unless it is to be ignored, and reads the register.
    static Selection by_mask(Call& call, Mask mask, uint32_t repeats, uint32_t width);

    bool has(uint64_t repeat, uint32_t lane) const {
        return mask.is_counter ? repeat * lanes + lane < mask.words[0]
                               : mask.words[lane / 64 % 2] >> lane % 64 & 1;
    }

    MaskRegister mask;
    uint32_t lanes;
    uint64_t repeats;
};

class MaskedInstruction {
public:
    // One repeat's elements, each in its own lane.
    using Repeat = std::array<uint8_t, kRepeatBytes>;

    explicit MaskedInstruction(const char* name);

    // After one access has been refused, the rest do nothing.
    explicit operator bool() const { return usable_; }

    void read(const AscendC::TBuffAddr& tensor, uint64_t offset, void* to, uint64_t bytes);
    void write(const AscendC::TBuffAddr& tensor, uint64_t offset, const void* from, uint64_t bytes,
               uint32_t alignment = kBlockBytes);
    Repeat read(const Strided& source, uint32_t width, const Selection& picked, uint64_t repeat);
    void write(const Strided& target, uint32_t width, const Selection& picked, uint64_t repeat,
               const Repeat& elements);
    // Only passes the bytes on, so they need not have been written.
    void copy(const Strided& target, const Strided& source, uint32_t width, const Selection& picked,
              uint64_t repeat);

    Call call;

private:
    uint64_t find(const AscendC::TBuffAddr& tensor, uint64_t offset, uint64_t bytes,
                  uint32_t alignment);

    Operation operation_;
    bool usable_ = true;
};

}  // namespace shmemtest::model
