// The core's names are string literals, so each is followed by a zero byte.
#pragma once

#include <cstdint>

namespace wavescan::ffi {

/// C numbers the core's values from `first` on, and knows none above `last`.
template <class Enum>
const char* name_of(std::uint32_t value, std::uint32_t first, std::uint32_t last, Enum first_in_core) {
  if (value < first || value > last) return "unknown";
  return name(static_cast<Enum>(value - first + static_cast<std::uint32_t>(first_in_core))).data();
}

}  // namespace wavescan::ffi
