#include "cube/quantise.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ascendc/numbers.h"
#include "simulation/settings.h"

namespace shmemtest::model {
namespace {

using E = Element;

constexpr Quantisation kQuantisations[] = {
    {"NoQuant", NoQuant, NoQuant, E::kFloat, E::kFloat, true},
    {"NoQuant", NoQuant, NoQuant, E::kInt32, E::kInt32, true},
    {"F322F16", F322F16, F322F16, E::kFloat, E::kHalf, true},
    {"F322BF16", F322BF16, F322BF16, E::kFloat, E::kBfloat16, true},
    {"DEQF16", DEQF16, VDEQF16, E::kInt32, E::kHalf, true},
    {"REQ8", REQ8, VREQ8, E::kInt32, E::kInt8, true},
    {"QF322B8_PRE", QF322B8_PRE, VQF322B8_PRE, E::kFloat, E::kInt8, true},
    {"QS322BF16_PRE", QS322BF16_PRE, VQS322BF16_PRE, E::kInt32, E::kBfloat16, false},
    {"QF322F16_PRE", QF322F16_PRE, VQF322F16_PRE, E::kFloat, E::kHalf, false},
    {"QF322BF16_PRE", QF322BF16_PRE, VQF322BF16_PRE, E::kFloat, E::kBfloat16, false},
    {"QF322F32_PRE", QF322F32_PRE, VQF322F32_PRE, E::kFloat, E::kFloat, false},
    {"QF322FP8_PRE", QF322FP8_PRE, VQF322FP8_PRE, E::kFloat, E::kFp8E4m3, false},
    {"QF322HIF8_PRE", QF322HIF8_PRE, VQF322HIF8_PRE, E::kFloat, E::kHifloat8, false},
};

// The fields of a factor's 64 bits.
struct Factor {
    // A float, of whose fraction the chip keeps 10 bits.
    float scale() const {
        const uint32_t kept = bits & 0xffffe000;
        float value;
        std::memcpy(&value, &kept, sizeof value);
        return value;
    }
    // A 910B can first shift an integer sum down to 16 bits.
    int32_t shifted(int32_t sum) const {
        if (chip().is_950() || (bits >> 36 & 1) == 0) return sum;
        return std::clamp(sum >> ((bits >> 32 & 15) + 1), -32768, 32767);
    }
    uint8_t to_byte(float scaled) const {
        const int offset = static_cast<int64_t>(bits << 18) >> 55;
        const float bounded = std::isnan(scaled) ? 0 : std::clamp(scaled, -256.0f, 255.0f);
        const int value = static_cast<int>(std::nearbyint(bounded)) + offset;
        return bits >> 46 & 1 ? std::clamp(value, -128, 127) : std::clamp(value, 0, 255);
    }

    uint64_t bits;
};

template <class T>
void rectify(T* values, uint64_t count) {
    for (uint64_t at = 0; at < count; ++at) values[at] = std::max(values[at], T{0});
}

}  // namespace

const Quantisation* find_quantisation(QuantMode_t mode, Element sum, Element result) {
    for (const Quantisation& how : kQuantisations) {
        if ((mode == how.with_scalar || mode == how.with_table) && how.fits(sum, result))
            return &how;
    }
    return nullptr;
}

const Quantisation* any_quantisation(Element sum, Element result) {
    for (const Quantisation& how : kQuantisations) {
        if (how.fits(sum, result)) return &how;
    }
    return nullptr;
}

void quantise(const Quantisation& how, void* results, void* sums, const uint64_t* factors,
              uint64_t count, bool has_relu) {
    auto* floats = static_cast<float*>(sums);
    auto* integers = static_cast<int32_t*>(sums);
    const bool of_integers = how.from == E::kInt32;
    if (has_relu) of_integers ? rectify(integers, count) : rectify(floats, count);
    for (uint64_t at = 0; factors && at < count; ++at) {
        const Factor factor{factors[at]};
        floats[at] = (of_integers ? factor.shifted(integers[at]) : floats[at]) * factor.scale();
        if (how.to == E::kInt8) static_cast<uint8_t*>(results)[at] = factor.to_byte(floats[at]);
    }
    if (how.to == E::kFloat || how.to == E::kInt32) {
        std::memcpy(results, sums, count * sizeof(float));
    } else if (how.to != E::kInt8) {
        using AscendC::RoundMode;
        convert(how.to, results, E::kFloat, sums, count,
                how.to == E::kHifloat8 ? RoundMode::CAST_ROUND : RoundMode::CAST_RINT);
    }
}

}  // namespace shmemtest::model
