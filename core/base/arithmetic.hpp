// Arithmetic that says what happens on overflow: it fails, saturates or wraps.
#pragma once

#include <concepts>
#include <limits>
#include <type_traits>
#include <utility>

#include "core/base/result.hpp"

namespace wavescan {

template <std::integral T>
[[nodiscard]] constexpr Result<T> checked_add(T a, std::type_identity_t<T> b) {
  T sum{};
  if (__builtin_add_overflow(a, b, &sum)) return fail(Cause::number_out_of_range);
  return sum;
}

template <std::integral T>
[[nodiscard]] constexpr Result<T> checked_multiply(T a, std::type_identity_t<T> b) {
  T product{};
  if (__builtin_mul_overflow(a, b, &product)) return fail(Cause::number_out_of_range);
  return product;
}

template <std::integral To, std::integral From>
[[nodiscard]] constexpr Result<To> narrow(From value) {
  if (!std::in_range<To>(value)) return fail(Cause::number_out_of_range);
  return static_cast<To>(value);
}

template <std::unsigned_integral T>
[[nodiscard]] constexpr T saturating_add(T a, std::type_identity_t<T> b) {
  T sum{};
  return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<T>::max() : sum;
}

template <std::unsigned_integral T>
[[nodiscard]] constexpr T saturating_subtract(T a, std::type_identity_t<T> b) {
  return a > b ? static_cast<T>(a - b) : T{0};
}

template <std::integral T>
[[nodiscard]] constexpr T wrapping_add(T a, std::type_identity_t<T> b) {
  T sum{};
  static_cast<void>(__builtin_add_overflow(a, b, &sum));
  return sum;
}

template <std::integral T>
[[nodiscard]] constexpr T wrapping_subtract(T a, std::type_identity_t<T> b) {
  T difference{};
  static_cast<void>(__builtin_sub_overflow(a, b, &difference));
  return difference;
}

template <std::integral T>
[[nodiscard]] constexpr T wrapping_multiply(T a, std::type_identity_t<T> b) {
  T product{};
  static_cast<void>(__builtin_mul_overflow(a, b, &product));
  return product;
}

/// Keeps the low bits that fit `To`.
template <std::integral To, std::integral From>
[[nodiscard]] constexpr To wrapping_cast(From value) {
  return static_cast<To>(value);
}

/// The nearest value that `To` can hold.
template <std::integral To, std::integral From>
[[nodiscard]] constexpr To saturating_cast(From value) {
  if (std::in_range<To>(value)) return static_cast<To>(value);
  return std::cmp_less(value, 0) ? std::numeric_limits<To>::min() : std::numeric_limits<To>::max();
}

/// Shifts left, dropping the bits that leave. `count` is less than the width of T.
template <std::unsigned_integral T>
[[nodiscard]] constexpr T wrapping_shift_left(T value, unsigned count) {
  return static_cast<T>((value & (std::numeric_limits<T>::max() >> count)) << count);
}

}  // namespace wavescan
