// What the operator library's two 16-bit floats share. Hosts compute with them as float.
#pragma once

#include <cstdint>
#include <type_traits>

namespace op::detail {

template <class Number>
struct ShortFloat {
    Number& operator+=(float other) { return self() = self() + other; }
    Number& operator-=(float other) { return self() = self() - other; }
    Number& operator*=(float other) { return self() = self() * other; }
    Number& operator/=(float other) { return self() = self() / other; }

private:
    Number& self() { return static_cast<Number&>(*this); }
};

}  // namespace op::detail
