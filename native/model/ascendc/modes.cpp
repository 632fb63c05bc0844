#include "ascendc/modes.h"

#include "ascendc/control.h"
#include "ascendc/dequantise.h"
#include "ascendc/numbers.h"
#include "ascendc/unit_call.h"

namespace shmemtest::model {
namespace {

// Bits of the CTRL register.
constexpr int kFloatsOverflow = 48, kIntegersWrap = 59, kIgnoresCastTraits = 60;
constexpr uint64_t kDefaultControl = uint64_t{1} << kIgnoresCastTraits;
constexpr uint64_t kHalfOne = 0x3c00;

struct Modes : CorePart {
    bool has(int bit) const { return control >> bit & 1; }

    uint64_t control = kDefaultControl;
    // The runtime decides how floats overflow until the kernel does. Its usual mode is IEEE's.
    bool chose_float_overflow = false;
    uint64_t scale = kHalfOne;
};

const KeptForQueuedCalls kKept(KeptForQueuedCalls::whole<Modes>);

Modes& modes() { return current_core->part<Modes>(); }

int64_t field_of(uint64_t word, int first, int last) {
    return word << (63 - last) >> (63 - last + first);
}

}  // namespace

void set_control_bits(int first, int last, int64_t value) {
    const bool is_modelled = first == last && (first == kFloatsOverflow || first == kIntegersWrap ||
                                               first == kIgnoresCastTraits);
    if (!is_modelled) {
        if (value != control_bits(first, last))
            lacks(format("SetCtrlSpr<%d, %d>", first, last).c_str());
        return;
    }
    modes().control ^= uint64_t{modes().has(first) != (value & 1)} << first;
    modes().chose_float_overflow |= first == kFloatsOverflow;
}

void reset_control_bits(int first, int last) {
    UnitCall call("ResetCtrlSpr");
    call.needs_950(call.name, "use SetSaturationFlag");
    set_control_bits(first, last, field_of(kDefaultControl, first, last));
}

// The lowest bits belong to atomics, which the model keeps elsewhere.
int64_t control_bits(int first, int last) {
    if (first <= 10) lacks(format("bits %d to %d of the CTRL register", first, last).c_str());
    return field_of(modes().control, first, last);
}

bool saturates(const Step& step) {
    const Modes& now = modes();
    const bool has_trait = step.traits & (Step::kSaturates | Step::kWraps);
    if (has_trait && !now.has(kIgnoresCastTraits)) return step.traits & Step::kSaturates;
    if (is_integer(step.element)) return !now.has(kIntegersWrap);
    if (step.element == Element::kFloat) return false;
    if (!now.chose_float_overflow)
        return has_trait ? step.traits & Step::kSaturates : is_small(step.element);
    const bool is_exempt =
        chip().is_950() && step.element == Element::kBfloat16 && step.formula != Formula::kCast;
    return !now.has(kFloatsOverflow) && !is_exempt;
}

void set_scale_register(uint64_t value) { modes().scale = value; }
uint64_t scale_register() { return modes().scale; }
float scale_of_halves() { return widen_float(Element::kHalf, modes().scale); }

}  // namespace shmemtest::model
