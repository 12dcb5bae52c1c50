// Untrusted bytes, and the numbers and bit fields in them.
#pragma once

#include <gsl/span>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/base/check.hpp"

namespace wavescan {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "wavescan runs on 64-bit little-endian machines");

using Bytes = gsl::span<const std::byte>;
using MutableBytes = gsl::span<std::byte>;

/// The little-endian number at `at`. The caller has made sure that it lies within `data`; the span checks again.
template <std::unsigned_integral T>
[[nodiscard]] inline T load(Bytes data, std::size_t at) {
  const Bytes window = data.subspan(at, sizeof(T));
  T value{};
  // SAFETY: `window` has just been checked to hold sizeof(T) bytes.
  WAVESCAN_UNCHECKED(std::memcpy(&value, window.data(), sizeof(T)));
  return value;
}

/// The 64 bits at `at`, with zeros for whatever lies past the end of `data`.
[[nodiscard]] inline std::uint64_t load_padded(Bytes data, std::size_t at) {
  if (at >= data.size()) [[unlikely]]
    return 0;
  if (data.size() - at >= 8) [[likely]]
    return load<std::uint64_t>(data, at);
  std::uint64_t value = 0;
  for (std::size_t i = data.size(); i > at; --i) value = value << 8U | std::to_integer<std::uint64_t>(data[i - 1]);
  return value;
}

template <std::unsigned_integral T>
[[nodiscard]] constexpr std::array<std::byte, sizeof(T)> to_bytes(T value) {
  return std::bit_cast<std::array<std::byte, sizeof(T)>>(value);
}

/// A field of a 64-bit word. One of width 0 does not exist, and reads as 0.
struct Bits {
  std::uint8_t low = 0;
  std::uint8_t width = 0;

  [[nodiscard]] constexpr std::uint64_t max() const { return (std::uint64_t{1} << width) - 1; }
  [[nodiscard]] constexpr std::uint64_t mask() const { return max() << low; }
  [[nodiscard]] constexpr std::uint64_t get(std::uint64_t word) const { return (word >> low) & max(); }
  /// The low bits of `value`, moved into place.
  [[nodiscard]] constexpr std::uint64_t put(std::uint64_t value) const { return (value & max()) << low; }

  template <std::integral T>
  [[nodiscard]] constexpr T as(std::uint64_t word) const {
    return static_cast<T>(get(word));
  }
};

/// Bits `high` down to `low`, both included, as hardware manuals write them. At most 63 bits.
[[nodiscard]] constexpr Bits bits(unsigned high, unsigned low) {
  return {static_cast<std::uint8_t>(low), static_cast<std::uint8_t>(high - low + 1)};
}

[[nodiscard]] constexpr Bits bit(unsigned index) { return bits(index, index); }

}  // namespace wavescan
