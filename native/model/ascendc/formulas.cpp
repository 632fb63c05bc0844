#include "ascendc/formulas.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ascendc/modes.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::RoundMode;
using E = Element;
using F = Formula;

// A set of element types.
using Types = uint32_t;
template <class... Elements>
constexpr Types types(Elements... elements) {
    return ((1u << static_cast<int>(elements)) | ...);
}
constexpr Types kHalf = types(E::kHalf), kBf16 = types(E::kBfloat16), kFloat = types(E::kFloat);
constexpr Types kI8 = types(E::kInt8), kI16 = types(E::kInt16), kI32 = types(E::kInt32),
                kI64 = types(E::kInt64);
constexpr Types kU8 = types(E::kUint8), kU16 = types(E::kUint16), kU32 = types(E::kUint32);
constexpr Types kI4 = types(E::kInt4), kHif8 = types(E::kHifloat8), kE8m0 = types(E::kFp8E8m0);
constexpr Types kFp8 = types(E::kFp8E4m3, E::kFp8E5m2), kFp4 = types(E::kFp4E2m1, E::kFp4E1m2);
constexpr Types kBytes = kI8 | kU8, kShorts = kI16 | kU16, kWords = kI32 | kU32;
constexpr Types kLongs = kI64 | types(E::kUint64), kSigned = kI8 | kI16 | kI32 | kI64;
constexpr Types kIntegers = kBytes | kShorts | kWords | kLongs, kReals = kHalf | kFloat;
constexpr Types kNumbers = kIntegers | kReals | kBf16, kUsual = kReals | kI16 | kI32;
constexpr Types kMovable = kShorts | kWords | kReals | kBf16, kAll = ~Types{0};

using Wide = __int128;

// The two sources, and the old value of the result.
template <class Number>
struct Terms {
    Number a, b, old;
};

struct Row {
    Formula formula;
    // Of the sources, where the result has their type.
    Types on_910b;
    Types on_950;
    double (*real)(Terms<double>) = nullptr;
    Wide (*whole)(Terms<Wide>) = nullptr;
};

template <class Number>
Number relu(Number value) {
    return value < 0 ? 0 : value;
}
// A NaN loses its sign too: kernels take the Abs of integers as if they were floats.
double magnitude(double value) { return std::abs(value); }
Wide magnitude(Wide value) { return value < 0 ? -value : value; }
Wide shift_of(Wide bits) { return bits < 0 || bits > 64 ? 64 : bits; }

#define REAL(expression) [](Terms<double> x) -> double { return expression; }
#define WHOLE(expression) [](Terms<Wide> x) -> Wide { return expression; }
#define BOTH(expression) REAL(expression), WHOLE(expression)

// Rows without arithmetic are those that evaluate() has a quicker way for.
constexpr Row kRows[] = {
    {F::kAdd, kUsual, kNumbers},
    {F::kSub, kUsual, kNumbers},
    {F::kMul, kUsual, kNumbers & ~kBytes},
    {F::kMax, kUsual, kNumbers},
    {F::kMin, kUsual, kNumbers},
    {F::kDiv, kReals, kReals | (kIntegers & ~kBytes), REAL(x.a / x.b), WHOLE(x.b ? x.a / x.b : -1)},
    {F::kMulHigh, 0, kWords, nullptr, WHOLE((x.a * x.b) >> 32)},
    {F::kAnd, kShorts, kIntegers, nullptr, WHOLE(x.a & x.b)},
    {F::kOr, kShorts, kIntegers, nullptr, WHOLE(x.a | x.b)},
    {F::kXor, 0, kIntegers, nullptr, WHOLE(x.a ^ x.b)},
    {F::kNot, kShorts, kIntegers | kReals, nullptr, WHOLE(~x.a)},
    {F::kShiftLeft, kShorts | kWords, kIntegers, nullptr, WHOLE(x.a * (Wide{1} << shift_of(x.b)))},
    {F::kShiftRight, kShorts | kWords, kIntegers, nullptr, WHOLE(x.a >> shift_of(x.b))},
    {F::kShiftRightRounding, kI16 | kI32, kSigned, nullptr,
     WHOLE((((2 * x.a) >> shift_of(x.b)) + 1) >> 1)},
    {F::kAbs, kReals, kReals | kSigned, BOTH(magnitude(x.a))},
    {F::kNeg, 0, kReals | kSigned, BOTH(-x.a)},
    {F::kRelu, kReals | kI32, kReals | kI32 | kI64, BOTH(relu(x.a))},
    {F::kLeakyRelu, kReals, kReals, REAL(x.a < 0 ? x.a * x.b : x.a)},
    {F::kExp, kReals, kReals, REAL(std::exp(x.a))},
    {F::kLn, kReals, kReals, REAL(std::log(x.a))},
    {F::kLog2, 0, kReals, REAL(std::log2(x.a))},
    {F::kLog10, 0, kReals, REAL(std::log10(x.a))},
    {F::kSqrt, kReals, kReals, REAL(std::sqrt(x.a))},
    {F::kRsqrt, kReals, kReals, REAL(1 / std::sqrt(x.a))},
    {F::kReciprocal, kReals, kReals | kLongs, REAL(1 / x.a), WHOLE(x.a ? 1 / x.a : -1)},
    {F::kAddRelu, kReals | kI16, kReals | kI16 | kLongs, BOTH(relu(x.a + x.b))},
    {F::kSubRelu, kReals | kI16, kReals | kI16 | kLongs, BOTH(relu(x.a - x.b))},
    {F::kAbsSub, 0, kReals | kI64, BOTH(magnitude(x.a - x.b))},
    {F::kExpSub, 0, kFloat, REAL(std::exp(static_cast<double>(static_cast<float>(x.a - x.b))))},
    {F::kMulAddDst, kReals, kNumbers & ~kBytes, BOTH(x.a * x.b + x.old)},
    {F::kMulDstAdd, kReals, kReals | kBf16 | kLongs, BOTH(x.a * x.old + x.b)},
    {F::kMulAddRelu, kReals, kReals | kLongs, BOTH(relu(x.a * x.old + x.b))},
    {F::kMulCast, 0, 0, BOTH(x.a * x.b)},
    {F::kAddReluCast, 0, 0, BOTH(relu(x.a + x.b))},
    {F::kSubReluCast, 0, 0, BOTH(relu(x.a - x.b))},
    {F::kAddDeqRelu, 0, 0, REAL(relu((x.a + x.b) * scale_of_halves()))},
    {F::kTruncate, 0, kReals | kBf16},
    {F::kCopy, kMovable, kAll},
    {F::kDuplicate, kMovable, kAll},
    {F::kCast, kFloat, kFloat, REAL(x.a * scale_of_halves())},  // Only int32 to half is scaled.
};

#undef BOTH
#undef WHOLE
#undef REAL

constexpr bool rows_are_in_order() {
    for (int index = 0; index <= static_cast<int>(F::kCast); ++index) {
        if (kRows[index].formula != Formula(index)) return false;
    }
    return true;
}
static_assert(rows_are_in_order());

// The results of another type that a formula may have.
struct Conversion {
    Formula formula;
    Types from;
    Types to;
    Types also_on_950 = 0;
};

constexpr Conversion kConversions[] = {
    {F::kCast, kI4, kHalf, kI16 | kBf16},
    {F::kCast, kI8, kHalf, kI16 | kI32},
    {F::kCast, kU8, kHalf, kU16 | kU32},
    {F::kCast, kI16, kReals, kI4 | kU8 | kWords},
    {F::kCast, kU16, 0, kU8 | kU32},
    {F::kCast, kI32, kI16 | kReals | kI64, kU8 | kU16},
    {F::kCast, kU32, 0, kU8 | kShorts},
    {F::kCast, kI64, kI32 | kFloat},
    {F::kCast, kHalf, kI4 | kBytes | kI16 | kI32 | kFloat, kBf16 | kHif8},
    {F::kCast, kBf16, kI32 | kFloat, kHalf | kFp4 | kE8m0},
    {F::kCast, kFloat, kI16 | kHalf | kBf16 | kI32 | kI64, kFp8 | kHif8},
    {F::kCast, kFp8, 0, kFloat},
    {F::kCast, kHif8, 0, kReals},
    {F::kCast, kFp4 | kE8m0, 0, kBf16},
    {F::kExpSub, kHalf, 0, kFloat},
    {F::kMulAddDst, kHalf, kFloat},
    {F::kMulCast, kHalf, kBytes},
    {F::kMulCast, kFloat, 0, kHalf},
    {F::kMulCast, kI64, 0, kI32 | kFloat},
    {F::kAddReluCast, kHalf | kI16, kI8},
    {F::kAddReluCast, kFloat, kHalf},
    {F::kAddReluCast, kI64, 0, kI32 | kFloat},
    {F::kSubReluCast, kHalf | kI16, kI8},
    {F::kSubReluCast, kFloat, kHalf},
    {F::kSubReluCast, kI64, 0, kI32 | kFloat},
    {F::kAddDeqRelu, kI32, kHalf},
};

const Row& row_of(Formula formula) { return kRows[static_cast<int>(formula)]; }

bool chip_converts(const Step& step) {
    return std::any_of(
        std::begin(kConversions), std::end(kConversions), [&](const Conversion& row) {
            return row.formula == step.formula && row.from & types(step.source_element) &&
                   (row.to | (chip().is_950() ? row.also_on_950 : 0)) & types(step.element);
        });
}

void fill(void* to, const void* value, uint64_t width, uint64_t count) {
    auto* bytes = static_cast<uint8_t*>(to);
    std::memcpy(bytes, value, width);
    for (uint64_t done = width; done < count * width; done *= 2) {
        std::memcpy(bytes + done, bytes, std::min(done, count * width - done));
    }
}

// A float counts as its bits.
Wide read_whole(Element element, const uint8_t* from, uint32_t width) {
    uint64_t bits = 0;
    std::memcpy(&bits, from, width);
    const bool is_negative = types(element) & kSigned && from[width - 1] >> 7;
    return bits - (Wide{is_negative} << 8 * width);
}

// A 950's own division, roots, exponentials and logarithms take subnormal numbers for zero.
double least_size_kept(const Step& step) {
    const bool flushes =
        step.formula == F::kDiv || (step.formula >= F::kExp && step.formula <= F::kReciprocal);
    if (!flushes || !chip().is_950() || step.traits & Step::kKeepsSubnormals) return 0;
    return step.element == E::kHalf ? 0x1p-14 : 0x1p-126;
}

void evaluate_each(const Step& step, uint8_t* to, const uint8_t* left, const uint8_t* right,
                   uint64_t count) {
    const Row& row = row_of(step.formula);
    const Element element = step.element, source = step.source_element;
    const uint32_t width = size_of(element), source_width = size_of(source);
    const bool is_whole = !row.real || (is_integer(source) && is_integer(element));
    const bool saturating = saturates(step);
    const double least = least_size_kept(step);
    const auto flushed = [&](double value) { return std::abs(value) < least ? 0 * value : value; };
    for (; count > 0; --count, to += width, left += source_width, right += source_width) {
        if (!is_whole) {
            const double result =
                row.real({flushed(read_number(source, left)), flushed(read_number(source, right)),
                          accumulates(step.formula) ? double(read_number(element, to)) : 0});
            round_number(element, to, flushed(result), step.mode, saturating);
            continue;
        }
        const Wide result =
            row.whole({read_whole(source, left, source_width),
                       read_whole(source, right, source_width), read_whole(element, to, width)});
        element == source ? void(std::memcpy(to, &result, width))
                          : round_number(element, to, result, step.mode, saturating);
    }
}

}  // namespace

Widths widths_of(const Step& step) {
    const uint32_t group = is_4_bit(step.element) || is_4_bit(step.source_element) ? 2 : 1;
    const auto width = [&](Element element) {
        return is_4_bit(element) ? 1 : group * size_of(element);
    };
    return {width(step.element), width(step.source_element), group};
}

bool is_one_of(Element element, std::initializer_list<Element> elements) {
    return std::find(elements.begin(), elements.end(), element) != elements.end();
}

bool require_type(Call& call, Element element, bool has_it) {
    if (has_it) return true;
    call.fail(rule::kUnsupportedType,
              format("the %s has no %s for %s", chip().name.c_str(), call.name, name_of(element)),
              "Cast, or ReinterpretCast, to a type that it has");
    return false;
}

bool require_950(UnitCall& call) {
    return call.needs_950(call.name, "build it from the calls that this chip has");
}

bool check_form(UnitCall& call, const Step& step) {
    if (chip().is_950()) return true;
    if (step.traits & Step::kOnly950) return require_950(call);
    if (!step.scalar_tensor && !(step.traits & Step::kScalarFirst)) return true;
    return call.needs_950(
        format("%s with a scalar that comes first or lies in a tensor", call.name).c_str(),
        "Duplicate the scalar, or read it with GetValue");
}

// A call with a type that the chip lacks is still carried out where it can be, so that its fault is
// the only one reported.
bool check_step(UnitCall& call, const Step& step) {
    if (step.mode == RoundMode::CAST_HYBRID) lacks("RoundMode::CAST_HYBRID");
    check_form(call, step);
    const Row& row = row_of(step.formula);
    if (step.element == step.source_element) {
        return require_type(call, step.element,
                            (chip().is_950() ? row.on_950 : row.on_910b) & types(step.element)) ||
               !is_small(step.element);
    }
    if (!chip_converts(step)) {
        call.fail(rule::kUnsupportedType,
                  format("the %s has no %s from %s to %s", chip().name.c_str(), call.name,
                         name_of(step.source_element), name_of(step.element)),
                  "go through a type between them, such as half or float");
        return step.formula == F::kCast;
    }
    if (step.element == E::kBfloat16 && types(step.source_element) & kReals &&
        step.mode == RoundMode::CAST_NONE)
        call.fail(rule::kUnsupportedType, "a Cast to bfloat16_t has no CAST_NONE", "use CAST_RINT");
    return true;
}

bool accumulates(Formula formula) { return formula >= F::kMulAddDst && formula <= F::kMulAddRelu; }

void evaluate(const Step& step, void* to, const void* left, const void* right, uint64_t lanes) {
    const auto [width, source_width, group] = widths_of(step);
    if (step.formula == F::kDuplicate) return fill(to, step.scalar, width, lanes);
    if (step.formula == F::kCopy) return void(std::memmove(to, left, lanes * width));
    const bool is_scaled = step.source_element == E::kInt32 && step.element == E::kHalf;
    if (step.formula == F::kTruncate || (step.formula == F::kCast && !is_scaled)) {
        return convert(step.element, to, step.source_element, left, lanes * group,
                       step.mode == RoundMode::UNKNOWN ? RoundMode::CAST_NONE : step.mode,
                       saturates(step));
    }
    std::vector<uint8_t> scalars(step.scalar ? lanes * source_width : 0);
    if (step.scalar) {
        fill(scalars.data(), step.scalar, source_width, lanes);
        right = scalars.data();
        if (step.traits & Step::kScalarFirst) std::swap(left, right);
    }
    auto* target = static_cast<uint8_t*>(to);
    if (step.formula > F::kMin) {
        return evaluate_each(step, target, static_cast<const uint8_t*>(left),
                             static_cast<const uint8_t*>(right ? right : left), lanes);
    }
    combine(Arithmetic(step.formula), step.element, to, left, right, lanes);
    if (is_integer(step.element) || !saturates(step)) return;
    for (; lanes > 0; --lanes, target += width)
        round_number(step.element, target, read_number(step.element, target), step.mode, true);
}

bool holds(AscendC::CMPMODE mode, long double left, long double right) {
    const bool results[] = {(left < right), (left > right), left == right,
                            left <= right,  left >= right,  left != right};
    return results[static_cast<int>(mode)];
}

}  // namespace shmemtest::model
