// One vector instruction on tensors, and the mask that picks its elements.
#pragma once

#include "ascendc/formulas.h"
#include "ascendc/marks.h"

namespace shmemtest::model {

// Which elements a vector call works on. As a counter, the first word is how many in all.
struct MaskRegister {
    bool is_counter = false;
    uint64_t words[2] = {~uint64_t{0}, ~uint64_t{0}};
};

MaskRegister& mask_register();

// Which elements of which repeats take part.
struct Selection {
    // The first `count` elements, as the forms with a count take them.
    static Selection first(uint64_t count, uint32_t width);
    // Puts the call's mask in the register, unless it is to be ignored, and reads the register.
    static Selection by_mask(Call& call, Mask mask, uint32_t repeats, uint32_t width);
    static Selection of(Call& call, Extent extent, uint32_t width) {
        return extent.mask ? by_mask(call, *extent.mask, extent.repeats, width)
                           : first(extent.repeats, width);
    }

    bool has(uint64_t repeat, uint32_t lane) const {
        const uint32_t bit = lane * group;
        return mask.is_counter ? (repeat * lanes + lane) * group < mask.words[0]
                               : mask.words[bit / 64 % 2] >> bit % 64 & 1;
    }

    MaskRegister mask;
    uint32_t lanes;
    uint64_t repeats;
    uint32_t group = 1;  // Elements in a lane: 4-bit ones go in pairs.
};

// Bytes that nothing wrote are followed to the result. They are reported at once only if a source
// has no others.
class TensorCall : public UnitCall {
public:
    explicit TensorCall(const char* name) : UnitCall(name), operation_(*this, kVector) {}
    ~TensorCall();

    // After one access has been refused, the rest do nothing, and what they return is not to be
    // used.
    explicit operator bool() const { return usable_; }

    Data read(const AscendC::TBuffAddr& tensor, uint64_t offset, uint64_t bytes,
              uint32_t alignment = kBlockBytes);
    void write(const AscendC::TBuffAddr& tensor, uint64_t offset, const Data& data,
               uint32_t alignment = kBlockBytes);
    // One repeat's elements, each in its own lane.
    Data read(const Strided& source, uint32_t width, const Selection& picked, uint64_t repeat);
    void write(const Strided& target, uint32_t width, const Selection& picked, uint64_t repeat,
               const Data& elements);
    // Leaves bytes that nothing may use.
    void overwrite(const AscendC::TBuffAddr& scratch, uint64_t bytes);
    // The step's scalar in each of so many lanes.
    Data scalars(const Step& step, uint32_t lanes);

    Marks marks;

private:
    struct Source {
        const AscendC::TBuffAddr* tensor;
        uint64_t address;
        uint64_t bytes;
        bool has_written_bytes;
    };

    uint64_t find(const AscendC::TBuffAddr& tensor, uint64_t offset, uint64_t bytes,
                  uint32_t alignment);
    void load(Data& to, uint64_t at, const AscendC::TBuffAddr& tensor, uint64_t address,
              uint64_t bytes);
    void store(uint64_t address, const Data& from, uint64_t at, uint64_t bytes);

    Operation operation_;
    std::vector<Source> sources_;
    bool usable_ = true;
};

}  // namespace shmemtest::model
