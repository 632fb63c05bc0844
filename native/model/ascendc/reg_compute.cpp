// What the vector unit computes between registers. None of it touches memory, so none is an event.
#include <climits>
#include <cmath>
#include <cstring>

#include "ascendc/formulas.h"
#include "ascendc/numbers.h"
#include "ascendc/reg_types.h"

namespace shmemtest::model {
namespace {

using namespace AscendC::Reg;
using AscendC::RoundMode;

struct Register {
    alignas(8) uint8_t bytes[kRegisterBytes] = {};
};

const uint8_t* bytes_of(const void* pointer) { return static_cast<const uint8_t*>(pointer); }

// With 5 bits of exponent it has infinities. With 4 it has none, and only 0x7f is not a number.
struct Fp8 {
    int fraction_bits() const { return 7 - exponent_bits; }
    int least_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
    int largest() const { return exponent_bits == 5 ? 0x7b : 0x7e; }

    float read(uint8_t bits) const {
        const int code = bits & 0x7f, exponent = code >> fraction_bits();
        if (code > largest()) return code == 0x7c ? (bits & 0x80 ? -INFINITY : INFINITY) : NAN;
        const int steps = code - (std::max(exponent - 1, 0) << fraction_bits());
        const int scale = least_exponent() + std::max(exponent - 1, 0) - fraction_bits();
        return std::ldexp(bits & 0x80 ? -float(steps) : float(steps), scale);
    }

    // To the nearest, and a tie to even.
    uint8_t write(float value, bool saturates) const {
        if (std::isnan(value)) return saturates ? 0 : 0x7f;
        const float size = std::min(std::abs(value), 1e6f);
        const int exponent = std::max(size > 0 ? std::ilogb(size) : INT_MIN, least_exponent());
        const int code = ((exponent - least_exponent()) << fraction_bits()) +
                         std::nearbyint(std::ldexp(size, fraction_bits() - exponent));
        return std::signbit(value) << 7 | std::min(code, largest() + !saturates);
    }

    int exponent_bits;
};

bool is_float(Element element) { return element <= Element::kFloat; }

void cast_one(RegElement target, uint8_t* to, RegElement source, const uint8_t* from,
              const CastTrait& trait) {
    const bool saturates = trait.satMode == SatMode::SAT;
    if (source.exponent_bits)
        return write_number(target.element, to, Fp8{source.exponent_bits}.read(*from));
    if (target.exponent_bits) {
        *to = Fp8{target.exponent_bits}.write(read_number(source.element, from), saturates);
        return;
    }
    const uint32_t width = size_of(target.element);
    if (!is_float(source.element) && !is_float(target.element) && !saturates &&
        width < size_of(source.element)) {
        std::memcpy(to, from, width);
        return;
    }
    const RoundMode mode = trait.roundMode;
    convert(target.element, to, source.element, from, 1,
            mode == RoundMode::UNKNOWN ? RoundMode::CAST_NONE : mode);
    // The largest finite number comes just before infinity.
    if (saturates && width == 2 && std::isinf(read_number(target.element, to)))
        --*reinterpret_cast<uint16_t*>(to);
}

}  // namespace

MaskReg first_lanes(uint32_t count, uint32_t width) {
    MaskReg mask = {};
    for (uint32_t at = 0; at < kRegisterBytes && at / width < count; at += width)
        mask.bits[at / 64] |= uint64_t{1} << at % 64;
    return mask;
}

void reg_select(uint32_t width, void* to, const void* left, const void* right,
                const MaskReg& mask) {
    for (uint32_t at = 0; at < kRegisterBytes; at += width)
        std::memmove(static_cast<uint8_t*>(to) + at, bytes_of(mask.has(at) ? left : right) + at,
                     width);
}

void reg_evaluate(const Step& step, void* to, const void* left, const void* right,
                  const MaskReg& mask, MaskMergeMode merge) {
    const uint32_t width = size_of(step.element);
    Register result, zero;
    evaluate(step, &result, left, right, kRegisterBytes / width);
    reg_select(width, to, &result, merge == MaskMergeMode::MERGING ? to : &zero, mask);
}

// The wider type decides the lanes, and the layout says where in a lane the narrower one lies.
void reg_cast(RegElement target, void* to, RegElement source, const void* from,
              const CastTrait& trait, const MaskReg& mask) {
    const uint32_t to_width = size_of(target.element), from_width = size_of(source.element);
    const uint32_t lane = std::max(to_width, from_width);
    const uint32_t part = std::max(static_cast<int>(trait.layoutMode), 0);
    Register result;
    if (trait.mrgMode == MaskMergeMode::MERGING) std::memcpy(&result, to, sizeof result);
    for (uint32_t at = 0; at < kRegisterBytes; at += lane) {
        if (!mask.has(at)) continue;
        cast_one(target, &result.bytes[at + part * to_width % lane], source,
                 bytes_of(from) + at + part * from_width % lane, trait);
    }
    std::memcpy(to, &result, sizeof result);
}

MaskReg reg_compare(Element element, AscendC::CMPMODE mode, const void* left, const void* right,
                    const MaskReg& mask) {
    MaskReg result = {};
    for (uint32_t at = 0; at < kRegisterBytes; at += size_of(element)) {
        const long double a = read_number(element, bytes_of(left) + at);
        const long double b = read_number(element, bytes_of(right) + at);
        const bool holds[] = {(a < b), (a > b), a == b, a <= b, a >= b, a != b};
        result.bits[at / 64] |= uint64_t{mask.has(at) && holds[static_cast<int>(mode)]} << at % 64;
    }
    return result;
}

void reg_weave(uint32_t width, bool apart, void* to_low, void* to_high, const void* left,
               const void* right) {
    uint8_t source[2 * kRegisterBytes], result[2 * kRegisterBytes];
    std::memcpy(source, left, kRegisterBytes);
    std::memcpy(source + kRegisterBytes, right, kRegisterBytes);
    for (uint32_t index = 0; index < sizeof source / width; ++index) {
        const uint32_t woven = index * width,
                       split = index % 2 * kRegisterBytes + index / 2 * width;
        std::memcpy(&result[apart ? split : woven], &source[apart ? woven : split], width);
    }
    std::memcpy(to_low, result, kRegisterBytes);
    std::memcpy(to_high, result + kRegisterBytes, kRegisterBytes);
}

// An extreme of the whole register is followed by its index. A sum is rounded once.
void reg_reduce(const Step& step, uint32_t span, void* to, const void* from, const MaskReg& mask) {
    const uint32_t width = size_of(step.element);
    const bool sums = step.formula == Formula::kAdd;
    const int sign = step.formula == Formula::kMax ? 1 : -1;
    Register result;
    for (uint32_t start = 0; start < kRegisterBytes; start += span) {
        long double folded = sums ? 0 : -sign * INFINITY;
        uint64_t index = 0;
        for (uint32_t at = start; at < start + span; at += width) {
            if (!mask.has(at)) continue;
            const long double value = read_number(step.element, bytes_of(from) + at);
            if (sums) {
                folded += value;
            } else if (sign * value > sign * folded || std::isnan(value)) {
                folded = value;
                index = at / width;
            }
        }
        write_number(step.element, &result.bytes[start / span * width], folded);
        if (span == kRegisterBytes) std::memcpy(&result.bytes[width], &index, width);
    }
    std::memcpy(to, &result, sizeof result);
}

}  // namespace shmemtest::model
