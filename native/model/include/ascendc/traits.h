// Ascend C's type traits, and its small copy of the standard library.
#pragma once

#include <tuple>
#include <utility>

#include "model/types.h"

namespace AscendC {

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};

template <bool kCondition, class If, class Else>
struct Conditional : std::conditional<kCondition, If, Else> {};

template <class T, class... Types>
MODEL_INLINE constexpr bool SupportType() {
    return (std::is_same_v<T, Types> || ...);
}

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value = 8 * sizeof(T);
};

template <class T>
using PrimT = T;

}  // namespace AscendC

namespace shmemtest::model::small_std {

using std::bool_constant, std::integral_constant, std::true_type, std::false_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::decay, std::decay_t, std::remove_cv, std::remove_cv_t;
using std::get, std::make_tuple, std::tie, std::forward_as_tuple;
using std::index_sequence, std::make_index_sequence, std::forward, std::move, std::declval;
using std::is_convertible, std::is_convertible_v, std::is_integral, std::is_integral_v;
using std::is_same, std::is_same_v, std::is_base_of, std::is_base_of_v;
using std::remove_const, std::remove_const_t, std::remove_reference, std::remove_reference_t;
using std::tuple, std::tuple_size, std::tuple_size_v, std::tuple_element;

template <class T, class U>
using IsSame = std::is_same<T, U>;

template <class T, class... Types>
constexpr bool is_one_of_v = (std::is_same_v<T, Types> || ...);
template <class T, class... Types>
struct is_one_of : std::bool_constant<is_one_of_v<T, Types...>> {};

template <class T, class U>
MODEL_INLINE constexpr auto min(const T& src0, const U& src1) {
    return src1 < src0 ? src1 : src0;
}
template <class T, class U>
MODEL_INLINE constexpr auto max(const T& src0, const U& src1) {
    return src0 < src1 ? src1 : src0;
}
template <class T, class U>
MODEL_INLINE constexpr auto ceil_division(const T& num1, const U& num2) {
    return (num1 + num2 - 1) / num2;
}
template <class T, class U>
MODEL_INLINE constexpr auto ceil_div(const T& num1, const U& num2) {
    return ceil_division(num1, num2);
}
template <class T, class U>
MODEL_INLINE constexpr auto ceil_align(const T& num1, const U& num2) {
    return ceil_division(num1, num2) * num2;
}
template <class T>
MODEL_INLINE constexpr T abs(T src) {
    return src < 0 ? -src : src;
}

}  // namespace shmemtest::model::small_std

// A name that is found this way gives way to one that is declared here, so the tensor API may bring
// the vendor's whole library.
namespace AscendC::Std {
using namespace shmemtest::model::small_std;
}
