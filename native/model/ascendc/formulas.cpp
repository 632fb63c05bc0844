#include "ascendc/formulas.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using E = Element;

bool chip_casts(Element from, Element to) {
    const bool newer = chip().is_950();
    const auto among = [&](std::initializer_list<Element> always,
                           std::initializer_list<Element> on_950) {
        return is_one_of(to, always) || (newer && is_one_of(to, on_950));
    };
    switch (from) {
        case E::kInt8:
            return among({E::kHalf}, {E::kInt16, E::kInt32});
        case E::kUint8:
            return among({E::kHalf}, {E::kUint16, E::kUint32});
        case E::kInt16:
            return among({E::kHalf, E::kFloat}, {E::kUint8, E::kInt32, E::kUint32});
        case E::kUint16:
            return among({}, {E::kUint8, E::kUint32});
        case E::kHalf:
            return among({E::kInt8, E::kUint8, E::kInt16, E::kInt32, E::kFloat}, {E::kBfloat16});
        case E::kBfloat16:
            return among({E::kInt32, E::kFloat}, {E::kHalf});
        case E::kInt32:
            return among({E::kInt16, E::kHalf, E::kFloat, E::kInt64}, {E::kUint8, E::kUint16});
        case E::kUint32:
            return among({}, {E::kUint8, E::kInt16, E::kUint16});
        case E::kFloat:
            return among({E::kInt16, E::kHalf, E::kBfloat16, E::kInt32, E::kFloat, E::kInt64}, {});
        case E::kInt64:
            return among({E::kInt32, E::kFloat}, {});
        default:
            return false;
    }
}

bool is_float(Element element) { return is_one_of(element, {E::kHalf, E::kBfloat16, E::kFloat}); }

bool chip_computes(Formula formula, Element element) {
    const bool newer = chip().is_950();
    const bool usual_float = is_one_of(element, {E::kHalf, E::kFloat});
    const uint32_t width = size_of(element);
    switch (formula) {
        case Formula::kAdd:
        case Formula::kSub:
        case Formula::kMax:
        case Formula::kMin:
            return newer || usual_float || is_one_of(element, {E::kInt16, E::kInt32});
        case Formula::kMul:
            return newer ? width > 1 : chip_computes(Formula::kAdd, element);
        case Formula::kDiv:
            return usual_float || (newer && !is_float(element) && width > 1);
        case Formula::kAnd:
        case Formula::kOr:
            return !is_float(element) && (newer || width == 2);
        case Formula::kNot:
            return newer ? element != E::kBfloat16 : !is_float(element) && width == 2;
        case Formula::kShiftLeft:
        case Formula::kShiftRight:
            return !is_float(element) && (newer || width == 2 || width == 4);
        case Formula::kAbs:
            return usual_float ||
                   (newer && is_one_of(element, {E::kInt8, E::kInt16, E::kInt32, E::kInt64}));
        case Formula::kRelu:
            return usual_float || element == E::kInt32 || (newer && element == E::kInt64);
        case Formula::kDuplicate:
            return newer || width == 2 || width == 4;
        default:
            return usual_float;
    }
}

void fill(void* to, const void* value, uint64_t width, uint64_t count) {
    auto* bytes = static_cast<uint8_t*>(to);
    std::memcpy(bytes, value, width);
    for (uint64_t done = width; done < count * width; done *= 2) {
        std::memcpy(bytes + done, bytes, std::min(done, count * width - done));
    }
}

long double calculate(Formula formula, long double left, long double right) {
    switch (formula) {
        case Formula::kDiv:
            return left / right;
        case Formula::kAbs:
            return std::abs(left);
        case Formula::kRelu:
            return left < 0 ? 0 : left;
        case Formula::kExp:
            return std::exp(left);
        case Formula::kLn:
            return std::log(left);
        case Formula::kSqrt:
            return std::sqrt(left);
        case Formula::kRsqrt:
            return 1 / std::sqrt(left);
        default:
            return 1 / left;
    }
}

uint64_t work_on_bits(Formula formula, uint64_t left, uint64_t right, bool is_negative,
                      uint32_t width) {
    switch (formula) {
        case Formula::kAnd:
            return left & right;
        case Formula::kOr:
            return left | right;
        case Formula::kShiftLeft:
            return right < 64 ? left << right : 0;
        case Formula::kShiftRight: {
            // A negative number shifts as its complement does, which brings in ones.
            const uint64_t flip = is_negative ? ~uint64_t{0} >> (64 - 8 * width) : 0;
            return (right < 64 ? (left ^ flip) >> right : 0) ^ flip;
        }
        default:
            return ~left;
    }
}

void evaluate_one(const Step& step, void* to, const void* left, const void* right) {
    const long double first = read_number(step.element, left);
    if (step.formula < Formula::kAnd || step.formula > Formula::kNot) {
        const long double result = calculate(step.formula, first, read_number(step.element, right));
        return write_number(step.element, to, result);
    }
    const uint32_t width = size_of(step.element);
    uint64_t bits[2] = {};
    std::memcpy(&bits[0], left, width);
    std::memcpy(&bits[1], right, width);
    bits[0] = work_on_bits(step.formula, bits[0], bits[1], first < 0, width);
    std::memcpy(to, &bits[0], width);
}

}  // namespace

bool is_one_of(Element element, std::initializer_list<Element> elements) {
    return std::find(elements.begin(), elements.end(), element) != elements.end();
}

void require_type(Call& call, Element element, bool has_it) {
    if (has_it) return;
    call.fail(rule::kUnsupportedType,
              format("the %s has no %s for %s", chip().name.c_str(), call.name, name_of(element)),
              "Cast, or ReinterpretCast, to a type that it has");
}

void check_types(Call& call, const Step& step) {
    if (step.formula != Formula::kCast) {
        require_type(call, step.element, chip_computes(step.formula, step.element));
    } else if (!chip_casts(step.source_element, step.element)) {
        call.fail(rule::kUnsupportedType,
                  format("the %s has no Cast from %s to %s", chip().name.c_str(),
                         name_of(step.source_element), name_of(step.element)),
                  "go through a type between them, such as half or float");
    } else if (step.element == E::kBfloat16 && step.mode == AscendC::RoundMode::CAST_NONE) {
        call.fail(rule::kUnsupportedType, "a Cast to bfloat16_t has no CAST_NONE", "use CAST_RINT");
    }
}

void evaluate(const Step& step, void* to, const void* left, const void* right, uint64_t count) {
    const uint64_t width = size_of(step.element);
    if (step.formula == Formula::kDuplicate) return fill(to, step.scalar, width, count);
    if (step.formula == Formula::kCast)
        return convert(step.element, to, step.source_element, left, count, step.mode);
    std::vector<uint8_t> scalars(step.scalar ? count * width : 0);
    if (step.scalar) {
        fill(scalars.data(), step.scalar, width, count);
        right = scalars.data();
    }
    if (step.formula <= Formula::kMin)
        return combine(Arithmetic(step.formula), step.element, to, left, right, count);
    for (uint64_t offset = 0; offset < count * width; offset += width) {
        evaluate_one(step, static_cast<uint8_t*>(to) + offset,
                     static_cast<const uint8_t*>(left) + offset,
                     static_cast<const uint8_t*>(right ? right : left) + offset);
    }
}

}  // namespace shmemtest::model
