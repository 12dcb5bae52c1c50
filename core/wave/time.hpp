// Arithmetic on times. A stream's clock counts modulo 2^64, so all of it wraps, and order goes by signed distance.
#pragma once

#include <cstdint>

#include "core/base/arithmetic.hpp"
#include "core/base/units.hpp"

namespace wavescan {

[[nodiscard]] constexpr Cycles operator+(Cycles time, std::int64_t cycles) {
  return {wrapping_add(time.value, wrapping_cast<std::uint64_t>(cycles))};
}

[[nodiscard]] constexpr Cycles operator-(Cycles time, std::int64_t cycles) {
  return {wrapping_subtract(time.value, wrapping_cast<std::uint64_t>(cycles))};
}

[[nodiscard]] constexpr std::int64_t operator-(Cycles to, Cycles from) {
  return wrapping_cast<std::int64_t>(wrapping_subtract(to.value, from.value));
}

/// For sums of durations: the negative ones that overlapping records can have count as 0.
[[nodiscard]] constexpr std::uint64_t cycles_or_zero(std::int64_t cycles) {
  return cycles > 0 ? static_cast<std::uint64_t>(cycles) : 0;
}

[[nodiscard]] constexpr bool precedes(Cycles a, Cycles b) { return a - b < 0; }
[[nodiscard]] constexpr Cycles earlier(Cycles a, Cycles b) { return precedes(b, a) ? b : a; }
[[nodiscard]] constexpr Cycles later(Cycles a, Cycles b) { return precedes(a, b) ? b : a; }

}  // namespace wavescan
